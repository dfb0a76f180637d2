import pytest

from lessons.lab.values.program import Place, Program
from lessons.lab.values.source import LessonSource
from tests.support.programs import edited
from tests.support.several_files import LIBRARY, split


@pytest.fixture
def run_files(grader):
    return lambda files, lesson=LIBRARY: grader.grade(lesson, Program(files), graded=False)


def with_edit(program, file, *pairs):
    return Program({**program, file: edited(program[file], *pairs)})


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"imports": "from shop import *"},
        {"upto": "def run_tools", "imports": "from shop import functions, tools"},
        {"upto": "def run_agent", "imports": "from shop import run_tools, tools"},
    ],
)
def test_a_solution_passes_however_it_is_split(grader, start_return, how):
    program = with_edit(split(start_return.solution, **how), "shop.py", "import ", "import json, ")
    report = grader.grade(start_return, program)
    assert (report.verdict, report.message, report.remarks) == ("passed", "", [])
    assert report.output == grader.grade(start_return, start_return.solution).output


def test_each_known_mistake_keeps_its_message_in_two_files(grader, start_return):
    for mistake in start_return.mistakes:
        if "tools = [" in mistake.program.main and "def start_return" in mistake.program.main:
            report = grader.grade(start_return, split(mistake.program))
            assert mistake.expected in report.message, mistake.name


def test_a_failed_check_points_into_the_file_that_defines_the_function(grader, start_return):
    program = with_edit(split(start_return.solution), "shop.py", "    db.commit()\n", "")
    place = grader.grade(start_return, program).place
    assert program[place.file].split("\n")[place.line - 1] == "def start_return(order_id):"


def test_a_traceback_keeps_the_frames_of_every_file(run_files):
    report = run_files(
        {
            "main.py": "from kit.día import f\n\nf()",
            "kit/día.py": "import json\nf = lambda: json.loads('')",
        }
    )
    assert (report.verdict, report.place) == ("crashed", Place("kit/día.py", 2))
    assert report.message.startswith("On line 2 of kit/día.py, ")
    assert [line.strip() for line in report.output.split("\n") if "File " in line] == [
        'File "main.py", line 3, in <module>',
        'File "kit/día.py", line 2, in <lambda>',
    ]
    assert "f = lambda: json.loads('')" in report.output


def test_a_syntax_error_is_placed_in_its_own_file(run_files):
    report = run_files({"main.py": "import tools", "tools.py": "\nx = “a”\n"})
    assert report.place == Place("tools.py", 2)
    assert "curly quote" in report.message
    assert 'File "tools.py", line 2' in report.output


def test_a_stop_is_placed_in_its_own_file(run_files):
    asks = "import anthropic\nc = anthropic.Anthropic()\nwhile True: c.messages.create(model='m', "
    asks += "max_tokens=9, messages=[{'role': 'user', 'content': 'Hi'}])"
    report = run_files({"main.py": "import día", "día.py": asks})
    assert (report.verdict, report.place) == ("stopped", Place("día.py", 3))


def test_a_crash_inside_a_read_only_file_points_at_the_learners_call(run_files):
    report = run_files({"main.py": "import rules\nrules.fine(0)"})
    assert report.place == Place("main.py", 2)
    assert 'File "rules.py", line 5' in report.output


@pytest.mark.parametrize(
    ("file", "text", "main"),
    [
        ("openai.py", "import openai\nclient = openai.OpenAI()", "import openai"),
        ("openai.py", "", "from openai import OpenAI"),
        ("anthropic/__init__.py", "", "import anthropic.types"),
        ("json.py", "", "import json\njson.dumps(1)"),
        ("ast.py", "", "import ast\nast.parse('')"),
        ("time.py", "def stamp(): ...", "from time import stamp"),
    ],
)
def test_a_file_that_hides_a_library_is_named_as_the_cause(run_files, file, text, main):
    report = run_files({"main.py": main, file: text})
    assert (report.verdict, report.remarks) == ("crashed", [])
    assert f"your file `{file}` hides the library" in report.message


def test_a_file_that_could_hide_a_library_and_does_no_harm_gets_a_remark(run_files):
    report = run_files({"main.py": "import secrets\nprint(secrets.KEY)", "secrets.py": "KEY = 7"})
    assert (report.verdict, report.output) == ("passed", "7\n")
    assert [remark.file for remark in report.remarks] == ["secrets.py"]


@pytest.mark.parametrize("name", ["model", "checks", "track", "services", "lessons", "tests"])
def test_the_names_of_the_lessons_own_modules_are_free(run_files, name):
    report = run_files({"main.py": f"import {name}\nprint({name}.X)", f"{name}.py": "X = 1"})
    assert (report.output, report.remarks) == ("1\n", [])


def test_a_misspelt_import_of_an_own_file_says_how_to_import_it(run_files):
    report = run_files({"main.py": "import tools", "kit/tools.py": ""})
    assert "`kit.tools`" in report.hint


def test_data_files_are_in_the_folder_and_nothing_else_of_the_lesson_is(run_files):
    listing = "import pathlib\nprint(*sorted(pathlib.Path().rglob('*.*')))\nimport rules"
    report = run_files({"main.py": listing, "data/a.json": "{}"})
    assert report.output == "data/a.json library.db main.py notes/log.txt rules.py\n"


@pytest.mark.parametrize("name", ["rules.py", "library.db", "library.db-wal", "notes", "Rules.py"])
def test_a_program_cannot_replace_what_the_lesson_supplies(run_files, name):
    report = run_files({"main.py": "print(1)", name: "DAYS = 99"})
    assert (report.verdict, report.output) == ("crashed", "")
    assert name in report.message


def test_an_unchanged_copy_of_a_read_only_file_is_welcome(grader):
    assert grader.grade(LIBRARY, Program({**LIBRARY.solution, **LIBRARY.given})).message == ""


def test_a_probe_that_replaces_a_name_replaces_it_in_every_file(grader):
    checks = """
from lessons.lab.api import *

def swap(program):
    program.price = lambda: 5
    return program.total()

@check
def swaps(lab):
    "Swaps"
    expect_equal(lab.program.probe(swap), 10, "The total")
"""
    files = {"main.py": "import till", "till.py": "price = int\ntotal = lambda: 2 * price()"}
    lesson = LessonSource({**LIBRARY.files, "checks.py": checks})
    assert grader.grade(lesson, Program(files)).message == ""


def test_a_file_may_have_the_name_of_what_a_check_wants_from_it(grader, start_return):
    two = split(start_return.solution, upto="def run_tools", imports="import functions")
    main = edited(two.main, "functions[", "functions.functions[", "=tools", "=functions.tools")
    report = grader.grade(start_return, Program({"main.py": main, "functions.py": two["shop.py"]}))
    assert (report.verdict, report.message) == ("passed", "")


def test_an_explanation_at_the_crashs_line_stays_in_the_crashs_file(grader):
    explain = (
        "from lessons.lab.api import *\n@explain\ndef why(lab, crash): fail('No.', at=crash.line)\n"
    )
    lesson = LessonSource({**LIBRARY.files, "checks.py": explain + LIBRARY.files["checks.py"]})
    report = grader.grade(lesson, Program({"main.py": "import t\n\n\n", "t.py": "\n1 / 0"}))
    assert (report.message, report.place) == ("No.", Place("t.py", 2))
