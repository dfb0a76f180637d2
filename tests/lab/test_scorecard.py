"""Requirements that play conversations, and pictures."""

import pytest

from lessons.lab.values.report import Report, Verdict
from lessons.lab.worker import terminal
from tests.support.lessons import lesson_of
from tests.support.projects import BRIEF, CLERK


def scores(report):
    return [(score.passed, score.passes, len(score.conversations)) for score in report.scorecard]


def test_a_right_program_meets_every_requirement(grade_with):
    report = grade_with(BRIEF, CLERK)
    assert report.verdict is Verdict.PASSED
    assert scores(report) == [(True, 2, 2), (True, 2, 2)]
    assert report.output == "demo\n"
    assert Report.from_stored(report.to_stored()) == report


def test_a_failure_keeps_its_conversation_and_the_rest_are_still_played(grade_with):
    report = grade_with(BRIEF, CLERK.replace("except anthropic.APIError", "except KeyError"))
    assert report.verdict is Verdict.FAILED
    assert scores(report) == [(False, 1, 2), (True, 2, 2)]
    assert [check.passed for check in report.checks] == [True, False, True]
    failed = report.scorecard[0].conversations[1]
    assert "nothing caught `OverloadedError`" in failed.message == report.message
    assert [step.kind for step in failed.trace][:4] == ["entry", "request", "wait", "request"]
    assert report.recordings is None
    assert f"{failed.title}: {failed.message}" in terminal.describe("", report)


def test_a_program_that_dies_is_started_again_for_the_next_conversation(grade_with):
    dies = "    if 'one' in message:\n        __import__('posix')._exit(3)\n    try:"
    report = grade_with(BRIEF, CLERK.replace("    try:", dies))
    assert scores(report) == [(True, 2, 2), (False, 1, 2)]


def test_a_program_with_no_entry_point_is_told_so(grade_with):
    report = grade_with(BRIEF, "pass")
    assert report.message == "Your program has no function named `handle`."


PICTURE = """
@check
def right(lab):
    "Right"
    expect(lab.program.output, "It printed nothing.")

@picture
def found(lab):
    passages = [Passage(name=name, score=score) for name, score in lab.program.call("search")]
    yield Ranking(title="Found", passages=passages)
"""


def test_a_picture_is_drawn_from_what_the_program_returns(grade_with):
    report = grade_with(lesson_of(PICTURE), "search = lambda: [['a', -4], ['b', -1]]")
    assert [(each.name, bar) for each, bar in report.pictures[0].rows()] == [("a", 100), ("b", 25)]


@pytest.mark.parametrize("code", ["search = lambda: [[1, None]]", "search = lambda: 3", "1 / 0"])
def test_a_picture_that_cannot_be_drawn_leaves_a_failure_its_message(grade_with, code):
    report = grade_with(lesson_of(PICTURE), code)
    assert report.verdict in (Verdict.FAILED, Verdict.CRASHED)
    assert not report.pictures


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (
            "anthropic.Anthropic().messages.create(model='m', max_tokens=9, messages=said)",
            "prompt is too long",
        ),
        ("openai.OpenAI().responses.create(model='m', input=said)", "input is too long"),
    ],
)
def test_a_request_over_the_window_is_refused_and_drawn(grade_with, ask, words):
    code = f"""
    import anthropic, openai
    for size in (10, 100):
        said = [{{"role": "user", "content": "word" * size}}]
        {ask}
    """
    report = grade_with(lesson_of(manifest="context_window = 50"), code)
    assert words in report.output
    assert "context window" in report.message
    assert (report.pictures[0].tokens, report.pictures[0].size) == ([13, 103], 50)


def test_a_call_that_raises_leaves_its_record(grade_with):
    checks = """
    @check
    def raises(lab):
        "Raises"
        try:
            lab.program.call("ask")
        except Raised:
            fail(f"{lab.program.last_call.model_calls} {lab.program.last_output}")
    """
    code = "import openai\ndef ask():\n    openai.OpenAI().responses.create(model='m', input='Hi')"
    report = grade_with(lesson_of(checks), f"{code}\n    print('asked')\n    raise ValueError")
    assert report.message == "1 asked\n"
