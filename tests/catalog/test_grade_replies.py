import json

import pytest

from lessons.catalog.folders import BUNDLED_COURSE
from tests.support.site import manage

LESSON = next(BUNDLED_COURSE.glob("*/start-return"))
COUNTING = """
import sqlite3
print(sqlite3.connect("shop.db").execute("SELECT count(*) FROM orders").fetchone()[0] > 7)
"""


def test_a_run_with_replies_begins_as_a_graded_one_and_is_not_graded(tmp_path):
    replies, counting = tmp_path / "replies.json", tmp_path / "counting.py"
    replies.write_text('[{"text": "I refuse."}]\r\n', encoding="utf-8-sig")
    counting.write_text(COUNTING)
    programs = (LESSON / "starter.py", counting)
    result = manage("grade", "start-return", *programs, "--replies", replies, "--json")
    starter, counted = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, len(starter["checks"])) == (0, 1)
    assert (starter["output"], counted["output"]) == ("Answer: I refuse.\n", "True\n")


@pytest.mark.parametrize(
    ("text", "words"), [(None, "No such file"), ('[null, {"txt": ""}]', 'Entry 2: It has "txt"')]
)
def test_a_bad_file_exits_with_2(tmp_path, text, words):
    path = tmp_path / "replies.json"
    if text:
        path.write_text(text)
    result = manage("grade", "start-return", LESSON / "solution.py", "--replies", path)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"--replies {path}: {words}" in result.stderr
