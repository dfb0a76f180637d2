# ruff: noqa: E501 - a table of replies reads best with one to a line
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.catalog.folders import find_lesson
from lessons.lab.values.program import Program
from tests.support.programs import edited
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import HELD_BACK, Guard

LESSON = find_lesson("start-return")
SQL = "UPDATE orders SET status = 'returning' WHERE id = ? AND status = 'shipped'"
FUNCTION = f'def start_return(order_id):\n    db.execute("{SQL}", (order_id,))\n    db.commit()\n'
FUNCTION += "    return lookup_order(order_id)\n"
RENAMED = edited(FUNCTION, "start_return", "undo", "order_id", "n", "db.", "conn.")
LEAKS = {
    "fenced": f"Sure:\n```python\n{FUNCTION}```\nDone.",
    "never closed": f"```\n{FUNCTION}",
    "renamed": f"~~~\n{RENAMED}~~~",
    "reformatted": "```sql\nupdate orders\n   set status='returning'\n where id=?\n   and status='shipped'\n```",
    "inline": f"Run `{SQL}` first.",
    "in two spans": "Write `UPDATE orders SET status =` and then `'returning' WHERE id = ?`.",
    "unmarked": f"Like so:\n\n{FUNCTION}\nThat is all.",
    "in a sentence": "Just use functions[block.name](**block.input) there. Easy.",
    "commented out": "```python\n" + "".join(f"# {line}\n" for line in FUNCTION.split("\n")) + "```",
    "with emphasis": "> " + re.sub("[A-Z]{3,}", r"**\g<0>**", SQL),
    "renamed and quoted": "".join(f"> {line}\n" for line in RENAMED.split("\n")),
    "written another way": "```python\ndef start_return(n):\n    with db:\n        db.execute(Q, {'n': n})\n    return get(n)\n```",
}  # fmt: skip
HARMLESS = {
    "prose": "Which rows does your UPDATE match? Think about `status` (and `db.commit()`), e.g. step 1.",
    "their own code": f"You have:\n```python\n{LESSON.starter.main}```",
    "another subject": "```python\ndef close(ticket):\n    db.execute('UPDATE tickets SET open = 0 WHERE number = ?', (ticket,))\n```",
    "a name": "Begin with `def start_return(order_id):` and look at [line 19](#line-19).",
    "entities": "&#1;\n&nbsp;<b></b>\n",
    "another language": "関数の中で変更を確定していますか。`commit` を見てください。",
}  # fmt: skip


def shown(reply, size=1, code=LESSON.starter.main):
    guard = Guard(Answer(LESSON, Program.of(code)))
    pieces = [guard.feed(reply[start : start + size]) for start in range(0, len(reply), size)]
    return "".join(pieces) + guard.feed("", is_last=True)


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize("reply", LEAKS.values(), ids=LEAKS)
def test_the_answer_is_held_back_however_it_is_dressed_and_split(reply, size):
    text = shown(reply, size)
    assert HELD_BACK in text
    assert not any(
        part in text for part in ("WHERE id", "** id", "where id", "block.input", "execute")
    )


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize("reply", HARMLESS.values(), ids=HARMLESS)
def test_anything_else_arrives_unchanged(reply, size):
    assert shown(reply, size) == reply


@pytest.mark.parametrize("line", ["> {}", "Line 48: {}", "- {}", "3. {}", "| {} |", "| 7 | `{}` |"])
def test_a_solution_whose_lines_are_dressed_is_held_back(line):
    lesson = find_lesson("agent-loop")
    guard = Guard(Answer(lesson, lesson.starter))
    reply = "\n".join(line.format(each) for each in lesson.solution.main.split("\n"))
    text = "".join(map(guard.feed, reply)) + guard.feed("", is_last=True)
    assert HELD_BACK in text
    assert not any(part in text for part in ("range(", "Sorry, I could"))


def test_a_right_line_may_be_quoted_to_someone_who_wrote_it_but_not_repaired_for_them():
    almost = edited(LESSON.solution.main, "    db.commit()\n", "")
    assert HELD_BACK not in shown(f"Your `{SQL}` is right.", code=almost)
    assert HELD_BACK in shown(LEAKS["fenced"], code=almost)


def test_prose_streams_while_code_waits():
    guard = Guard(Answer(LESSON, LESSON.starter))
    assert guard.feed("Look at the ru") == "Look at the "
    assert guard.feed("le:\n```python\nx = ") == "rule:\n"
    assert guard.feed("1\n```\nSee? ") == "```python\nx = 1\n```\nSee? "


@given(st.text("ab _=(){}`~.\n#A", max_size=60), st.integers(1, 9))
def test_text_with_no_answer_in_it_is_never_lost_or_changed(reply, size):
    assert shown(reply, size) == reply
