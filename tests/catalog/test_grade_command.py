import json

import pytest

from lessons.catalog.folders import BUNDLED_COURSE
from tests.support.contract import NINE_LINES
from tests.support.site import manage

LESSON = next(BUNDLED_COURSE.glob("*/start-return"))


def test_a_pass_prints_the_report_and_needs_no_database(tmp_path):
    result = manage("grade", LESSON, LESSON / "solution.py", "--trace", DATA_DIR=str(tmp_path))
    assert result.returncode == 0
    assert all(line in result.stdout for line in NINE_LINES.splitlines())
    assert 'tool call: start_return {"order_id": 4}' in result.stdout
    assert not list(tmp_path.glob("*.sqlite3"))


def test_steps_give_each_line_with_its_variables():
    result = manage("grade", LESSON, LESSON / "solution.py", "--steps", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["output"]) == (0, NINE_LINES)
    assert {"file": "main.py", "line": 24, "variables": {"order_id": "4"}} in report["lines"]
    assert (
        "main.py:13\n      order_id = 4\n"
        in manage("grade", LESSON, LESSON / "solution.py", "--steps").stdout
    )


def test_json_gives_a_report_a_line_in_order_however_files_were_saved(tmp_path, start_return):
    solution = start_return.solution.main
    files = {
        "starter": (start_return.starter.main.encode(), "failed"),
        "windows": (solution.replace("\n", "\r\n").encode("utf-8-sig"), "passed"),
        "declared": (f"# coding: latin-1\n# café\n{solution}".encode("latin-1"), "passed"),
        "undeclared": (f"{solution}# café".encode("latin-1"), "crashed"),
        "wide": (solution.encode("utf-16"), "crashed"),
        "huge": (b"#" * 10_000_000, "stopped"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    result = manage("grade", "Start-Return", *(tmp_path / name for name in files), "--json")
    verdicts = [json.loads(line)["verdict"] for line in result.stdout.splitlines()]
    assert (result.returncode, verdicts) == (1, [verdict for _, verdict in files.values()])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["no-such-lesson", LESSON / "solution.py"], "neither a lesson's folder"),
        (["start-return", "no-such-file.py"], "no-such-file.py"),
        (["start-return", LESSON / "solution.py", "--timezone", "Mars"], "not a time zone"),
        (["start-return", LESSON / "solution.py", "--world", "none"], "has its own world"),
        (["playground", LESSON / "solution.py", "--fault", "overload:0"], "is not a fault"),
    ],
)
def test_what_cannot_be_graded_exits_with_2(arguments, words):
    result = manage("grade", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_the_playground_has_the_shop_and_a_model_and_passes_whatever_ends(tmp_path):
    (tmp_path / "ends.py").write_text(
        "import sqlite3, sys, anthropic\n"
        "print(sqlite3.connect('shop.db').execute('SELECT min(id) FROM orders').fetchone())\n"
        "asked = [{'role': 'user', 'content': sys.argv[1]}]\n"
        "anthropic.Anthropic().messages.create(model='m', max_tokens=99, messages=asked)\n"
    )
    (tmp_path / "raises.py").write_text("1 / 0")
    files = tmp_path / "ends.py", tmp_path / "raises.py"
    result = manage("grade", " Playground", *files, "--json", "--message", "Good morning")
    ends, raises = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, ends["verdict"], raises["verdict"]) == (1, "passed", "crashed")
    assert ends["output"] == "(1,)\n"
    assert [step["kind"] for step in ends["trace"]] == ["request", "reply"]
    assert ends["trace"][0]["new"][0]["text"] == "Good morning"


def test_the_playground_takes_a_fault_and_another_world(tmp_path):
    (program := tmp_path / "main.py").write_text(
        "import os, openai\n"
        "print(os.listdir())\n"
        "openai.OpenAI().responses.create(model='m', input='Hello')\n"
    )
    flags = ["--fault", "Rate-Limit:2", "--world", "none", "--json"]
    report = json.loads(manage("grade", "playground", program, *flags).stdout)
    assert (report["verdict"], report["output"]) == ("passed", "['main.py']\n")
    steps = [step.get("fault") or step["kind"] for step in report["trace"]]
    assert steps == ["rate_limit", "wait", "rate_limit", "wait", "request", "reply"]
