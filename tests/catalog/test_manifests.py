import pytest

from lessons.lab.values.manifests import LessonError, LessonManifest, parse_manifest
from lessons.reference import glossary


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("order\u00a0= 1", "a no-break space (U+00A0)"),
        ("order =\u00a01", "a no-break space (U+00A0)"),
        ("order = 1\u202f", "a no-break space (U+202F)"),
        ("\u200border = 1", "a zero-width character"),
        ("summary = “Hello”", "a curly quote"),
        ('hints = ["a\u00a0b",\u00a0"c"]', "a no-break space"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_character_that_only_looks_right_is_named(line, named, line_end):
    text = f'title = "A"{line_end}{line}{line_end}'
    for read in (
        lambda: parse_manifest(LessonManifest, "lesson.toml", text),
        lambda: glossary.read(text),
    ):
        with pytest.raises(LessonError, match="line 2") as raised:
            read()
        assert named in str(raised.value)
