import os
from unittest.mock import patch

import pytest
from django.core.exceptions import ImproperlyConfigured

from tutor.config import environment


@pytest.fixture
def load(tmp_path):
    def read(content):
        (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
        return environment.load_file(tmp_path / ".env")

    with patch.dict(os.environ, clear=True):
        yield read


@pytest.mark.parametrize(
    "line",
    [
        "SIGNUP = closed",
        "  SIGNUP=closed",
        "\tSIGNUP=closed  ",
        "SIGNUP=closed # for now",
        "SIGNUP='closed'  # for now",
        'export SIGNUP="closed"',
        "\ufeffSIGNUP=closed\r\n\r\n",
        "# a note\rSIGNUP=closed\r",
    ],
)
def test_a_line_applies_however_it_is_written(load, line):
    load(line)
    assert os.environ["SIGNUP"] == "closed"


def test_a_secret_is_taken_letter_for_letter_and_the_environment_wins(load):
    os.environ["PORT"] = "1"
    load("SECRET_KEY=a#b${c}$d=\nPORT=2\nTUTOR_MODEL= # none")
    assert [os.environ[n] for n in ("PORT", "SECRET_KEY", "TUTOR_MODEL")] == ["1", "a#b${c}$d=", ""]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("TUTOR_MODEL=anthropic:x  ANTHROPIC_API_KEY=hunter2", "TUTOR_MODEL has another setting"),
        ("ANTHROPIC_API_KEY=hunter2 TUTOR_MODEL=anthropic:x", "ANTHROPIC_API_KEY has another"),
        ('PORT=1\n\n\nTUTOR_MODEL="x" KEY=hunter2', "Line 4 of"),
        ("PORT=1\nhunter2", "Line 2 of"),
        ("EMAIL_URL: smtp://me:hunter2@mail", "Line 1 of"),
        ("KEY=hunter2".encode("utf-16"), "Save it as UTF-8"),
        ("KEY=hunter2".encode("utf-16-le"), "Save it as UTF-8"),
        ("KEY=hunter2 # café".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_what_cannot_be_read_is_refused_and_never_quoted(load, content, words):
    with pytest.raises(ImproperlyConfigured, match=words) as refusal:
        load(content)
    assert "hunter2" not in str(refusal.value)


def test_a_name_that_was_meant_as_a_setting_gets_a_warning(load):
    names = load("signup=closed\nTUTOR_MODLE=a:b\nopenai_api_key=x\nPOSTGRES_PASSWORD=x\nPORT=1")
    assert list(environment.misspelt(names)) == [
        "TUTOR_MODLE is not a setting, so it is ignored. Did you mean TUTOR_MODEL?",
        "openai_api_key is ignored. Write it in capitals: OPENAI_API_KEY.",
        "signup is ignored. Write it in capitals: SIGNUP.",
    ]
