import json

import pytest

from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.reference.glossary import Glossary
from lessons.reference.search import Index
from tests.support.several_files import LIBRARY, split
from tests.support.site import reply_text
from tutor.chat.context import Context
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import HELD_BACK, Guard
from tutor.chat.markdown import to_html
from tutor.chat.prompts import prompt_for

LENDING = LIBRARY.solution["lending.py"]


def shown(code, program):
    return Guard(Answer(LIBRARY, program)).feed(f"```python\n{code}```", is_last=True)


def work_in_prompt(program, report=None):
    prompt = prompt_for("Why?", Context("lend", LIBRARY, Index({}, Glossary()), program, report))
    return json.loads(prompt.situation.partition("# The learner's work\n\n")[2].split("\n\n")[0])


def test_an_answer_in_any_file_of_the_solution_is_held_back():
    assert HELD_BACK in shown(LENDING, LIBRARY.starter)


def test_any_file_of_their_own_and_a_read_only_file_may_be_quoted():
    assert HELD_BACK not in shown(LENDING, Program({"main.py": "", "mine.py": LENDING}))
    assert HELD_BACK not in shown(LIBRARY.given["rules.py"], LIBRARY.starter)


def test_the_tutor_is_shown_each_file_with_its_own_line_numbers():
    work = work_in_prompt(LIBRARY.starter)
    assert work["code_in_editor"].startswith("1| from lending")
    assert work["other_files"]["lending.py"] == "1| def lend(title):\n2|     return None"
    assert work["read_only_files"]["rules.py"].startswith("1| DAYS")


def test_a_long_program_keeps_the_place_at_fault_in_whichever_file(settings):
    settings.TUTOR_CONTEXT_TOKENS = 4096
    main, other = ("\n".join(f"{name}{n} = 1" for n in range(1, 2000)) for name in "mo")
    report = Report(verdict=Verdict.CRASHED, file="other.py", line=1500)
    work = work_in_prompt(Program({"main.py": main, "other.py": other}), report)
    assert "1500| o1500 = 1" in work["other_files"]["other.py"]
    assert work["lines_left_out"] > 3000


def test_a_line_of_a_named_file_becomes_a_link_to_it():
    html = to_html("See line 4 of `lib/shop.py`, then line 9.")
    assert 'href="#line-4-lib%2Fshop.py"' in html
    assert 'href="#line-9"' in html


def test_the_coach_points_into_the_second_file(site, start_return):
    two = split(start_return.solution)
    files = json.dumps({"shop.py": two["shop.py"].replace("db.commit()", "db.comit()")})
    learner = site.learner()
    report = learner.run(two.main, files=files)
    replies = [reply_text(learner.ask("I am stuck", code=two.main, files=files).text) for _ in "ab"]
    assert f"(#line-{report['line']}-shop.py)" in "".join(replies)
    assert "has changed since" not in "".join(replies)


@pytest.mark.parametrize("data", ["row\n" * 8000, "x" * 30_000], ids=["many lines", "one line"])
def test_data_does_not_push_code_out(data):
    work = work_in_prompt(Program({"main.py": "a = 1", "data.txt": data, "tools.py": "b = 2"}))
    assert work["other_files"]["tools.py"] == "1| b = 2"


@pytest.mark.parametrize(
    "answer",
    ['{\n  "most": 50,\n  "ask": true\n}\n', "# Never lend a book that is already out\n"],
)
def test_a_short_answer_in_a_data_file_is_known(answer):
    lesson = LessonSource({**LIBRARY.files, "solution/limits.txt": answer})
    assert Answer(lesson, lesson.starter).is_in(answer)
    assert not Answer(lesson, lesson.solution).is_in(answer)
