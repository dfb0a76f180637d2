import pytest

from lessons.catalog.verification import verify
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.source import LessonSource
from tests.support.programs import edited
from tests.support.several_files import LIBRARY


def with_mistakes(text):
    return LessonSource({**LIBRARY.files, "mistakes.toml": text})


def mistake(*edits):
    return f'[wrong]\nexpect = "No loan"\nedits = [{", ".join(edits)}]\n'


def test_a_mistake_follows_a_change_to_the_solution():
    files = {**LIBRARY.files, "solution/main.py": "import lending  # New\n"}
    [found] = LessonSource(files).mistakes
    assert found.program.main == "import lending  # New\n"
    assert found.program["lending.py"] == edited(
        LIBRARY.solution["lending.py"], "    db.commit()\n", ""
    )


def test_edits_apply_in_turn_and_can_add_a_file():
    [found] = with_mistakes(
        mistake(
            '{ file = "new.py", replace = "a" }', '{ file = "new.py", find = "a", replace = "b" }'
        )
    ).mistakes
    assert (found.program["new.py"], found.fault) == ("b", "")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (
            '{ find = "borrow(", replace = "" }',
            "Edit 1 no longer matches main.py. It looks for:\nborrow(",
        ),
        ('{ find = "lend", replace = "" }', "Edit 1 matches more than once in main.py"),
        ('{ file = "gone.py", find = "x", replace = "" }', "names gone.py"),
        ('{ replace = "" }', "needs a `find`"),
        ('{ file = "../x.py", replace = "" }', "outside"),
        ('{ find = "Emma", replace = "Emma" }', "It should fail"),
    ],
)
def test_an_edit_that_does_not_fit_fails_verification_by_name(grader, edit, words):
    faults = {
        n: fault for n, fault in verify(grader, with_mistakes(mistake(edit))).items() if fault
    }
    assert list(faults) == ["mistakes.toml [wrong]"]
    assert words in faults["mistakes.toml [wrong]"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('\n[wrong]\nedits = [{ find = "a", replace = "" }]', r"line 2: \[wrong\]: expect: "),
        ('[wrong]\nexpect = "x"', r"\[wrong\]: edits: "),
        (mistake('{ find = "a", with = "b" }'), r"\[wrong\]: edits: 1: replace: "),
        ('expect = "x"', "put its name in"),
        ("[wrong]\nexpect = “x”", "curly quote"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place(text, words):
    with pytest.raises(LessonError, match=f"^mistakes.toml: .*{words}"):
        with_mistakes(text).validate()


def test_whole_programs_stand_beside_edits(grader):
    whole = {
        "mistakes/idle.py": "# expect: No loan\npass\n",
        "mistakes/split/main.py": "# expect: line 1 of broken.py\nimport broken\n",
        "mistakes/split/broken.py": "1 / 0\n",
    }
    assert verify(grader, LessonSource({**LIBRARY.files, **whole})) == {
        "solution/": "",
        "starter/": "",
        "others/flat.py": "",
        "others/package/": "",
        "mistakes.toml [no_commit]": "",
        "mistakes/idle.py": "",
        "mistakes/split/": "",
    }
