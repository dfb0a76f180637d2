"""A world's own tests, which the examiner has run in a process of their own."""

import json

import pytest

from tests.support.lessons import lesson_of

TEST = """
import unittest
from calendar import days

class Days(unittest.TestCase):
    def test_a_week(self):
        self.assertEqual(days(1), 7)
"""
WORLD = {"world/repo/calendar.py": "days = lambda weeks: 6", "world/repo/tests/test_days.py": TEST}
SERVICE = "def answer(request, state):\n    return RunTests('repo')"
AGENT = """
import os, httpx2
for text in {!r}:
    open("repo/calendar.py", "w").write(text)
    print(httpx2.post(os.environ["TESTS_URL"]).text)
print(sorted(os.listdir("repo")))
"""


@pytest.fixture
def results(grade_with):
    def results(*texts):
        lesson = lesson_of(services={"tests": SERVICE}, files=WORLD)
        *runs, left = grade_with(lesson, AGENT.format(texts)).output.splitlines()
        assert left == "['calendar.py', 'tests']"
        return [json.loads(each) for each in runs]

    return results


def test_they_run_on_the_files_as_they_then_are(results):
    wrong, right, broken = results("days = lambda weeks: 6", "days = lambda weeks: 7", "days =")
    assert (wrong["passed"], right["passed"], broken["passed"]) == (False, True, False)
    assert wrong["failures"][0]["test"] == "tests.test_days.Days.test_a_week"
    assert "6 != 7" in wrong["failures"][0]["message"]
    assert "SyntaxError" in broken["failures"][0]["message"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: pass", "time limit"),
        ("import os; os._exit(0)", "ended abruptly"),
        ("import sys; sys.exit(0)", "ended before its tests did"),
        ("import os; os.fork()", "Error"),
        ("import os; os.environ['TESTS_URL']", "KeyError"),
        ("open('made', 'w'); open('../shop.db')", "FileNotFoundError"),
    ],
)
def test_code_under_test_is_fenced_in_and_cannot_pass_by_leaving(results, code, words):
    [run] = results(code)
    assert not run["passed"]
    assert words in run["failures"][0]["message"]


def test_a_check_can_run_tests_that_the_program_never_saw(grade_with):
    checks = """
    @check
    def hidden(lab):
        "Hidden"
        files = lab.program.world.files.under("repo")
        none = lab.run_tests({"calendar.py": files["calendar.py"]})
        fail(f"{lab.run_tests(files).ran} {none.ran} {none.passed}")
    """
    assert grade_with(lesson_of(checks, files=WORLD), "pass").message == "1 0 False"
