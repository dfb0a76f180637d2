import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.lab.values.program import Program, ProgramError, TooLarge, TooManyFiles
from lessons.sandbox.config import Limits
from tests.support.programs import need
from tests.support.site import ROOT

GOOD = [
    "हिंदी.py",
    "console.py",
    "tools.py",
    "data/prices.csv",
    "pkg/__init__.py",
    "my notes.md",
    "día.py",
    "Makefile",
]
BAD = {
    "../x.py": "outside",
    "a/../../x.py": "outside",
    "..": "outside",
    "..\\x.py": "outside",
    "/etc/passwd": "outside",
    "C:\\x.py": "outside",
    "~/x.py": "outside",
    "": "needs a name",
    "a\\b.py": "not a file's name",
    "a//b.py": "not a file's name",
    "folder/": "not a file's name",
    ".env": "not a file's name",
    "-rf": "not a file's name",
    "x.py.": "not a file's name",
    "x\0.py": "not a file's name",
    "x\ny.py": "not a file's name",
    'x".py': "not a file's name",
    "__pycache__/x.py": "reserved",
    "Con.py": "reserved",
    "aux/x.py": "reserved",
    "x" * 121: "too long",
    "é" * 61: "too long",
    "a/b/c/d/e/f.py": "too long",
    "Main.py": "the same name",
    "main.py/x.py": "the same name",
    "Lib/two.py": "the same name",
    "lib": "the same name",
    " main.py": "named main.py",
}
BESIDE = {"main.py": "", "lib/one.py": ""}


@pytest.mark.parametrize(("name", "words"), BAD.items(), ids=range(len(BAD)))
def test_a_bad_name_is_refused_with_its_cause(name, words):
    with pytest.raises(ProgramError, match=words):
        Program({**BESIDE, name: ""})


def test_the_editor_refuses_the_same_names_for_the_same_causes():
    script = (
        f"import {{ faultIn, tidyName }} from '{ROOT}/frontend/files/names.js';"
        f"const faults = {json.dumps([*GOOD, *BAD])}"
        f".map((name) => faultIn(tidyName(name), {json.dumps(list(BESIDE))}));"
        "console.log(JSON.stringify(faults))"
    )
    faults = json.loads(
        subprocess.check_output([need("node"), "--input-type=module", "-e", script])
    )
    assert faults[: len(GOOD)] == [""] * len(GOOD)
    for words, fault in zip(BAD.values(), faults[len(GOOD) :], strict=True):
        assert words in fault
    assert set(Program({**BESIDE, **dict.fromkeys(GOOD, "")})) == {*BESIDE, *GOOD}


def test_files_as_people_save_and_name_them_are_the_same_program():
    typed = Program({" ./di\u0301a.py ": "\ufeffa = 1\r\n", "main.py": "b\rc"})
    assert list(typed.items()) == [("main.py", "b\nc"), ("día.py", "a = 1\n")]
    assert hash(typed) == hash(Program(dict(typed)))


@pytest.mark.parametrize("name", ["Main.py", "project/main.py"])
def test_a_misplaced_main_file_is_named(name):
    with pytest.raises(ProgramError, match=f"has none. Rename {name}"):
        Program({name: ""})


def test_limits_count_all_the_files_together():
    limits = Limits(program_kib=1, program_files=2)
    Program({"main.py": "é" * 256, "a.py": "x" * 512}).require_within(limits)
    with pytest.raises(TooLarge, match="1 KiB"):
        Program({"main.py": "é" * 256, "a.py": "x" * 513}).require_within(limits)
    with pytest.raises(TooManyFiles, match="2 files"):
        Program(dict.fromkeys(["main.py", "a.py", "b.py"], "")).require_within(limits)


@given(st.dictionaries(st.text("aA./\\ _é", max_size=6), st.text(max_size=9), max_size=3))
def test_any_files_are_refused_or_stay_inside_the_folder_and_survive_storing(files):
    try:
        program = Program({**files, "main.py": ""})
    except ProgramError:
        return
    assert all((ROOT / name).resolve().parent.is_relative_to(ROOT) for name in program)
    assert Program(json.loads(program.to_json())) == program


def test_a_stored_program_is_read_whatever_the_rules_have_become():
    assert list(Program.from_stored('{"main.py": "", "a&b": ""}')) == ["main.py", "a&b"]
