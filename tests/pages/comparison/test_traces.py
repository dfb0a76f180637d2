"""Traces that real programs made."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from lessons.lab.values.faults import Fault
from lessons.lab.values.program import Program
from lessons.lab.values.report import RequestStep
from lessons.pages.comparison.chance import Chance
from lessons.pages.comparison.contents import contents_of
from lessons.pages.comparison.traces import side_by_side_traces
from tests.support.lessons import lesson_of
from tests.support.programs import edited

AGENT = '''
import uuid
from datetime import datetime
from pydantic_ai import Agent

agent = Agent("{model}")

@agent.tool_plain
def get_weather(city: str) -> dict:
    """Get the weather in a city."""
    return dict(sky="clear", id=str(uuid.uuid4()), at=str(datetime.now()), by=str(object()))

agent.run_sync("What is the weather in Paris?")
'''
MODELS = ["anthropic:claude-haiku-4-5", "openai-chat:gpt-5-mini", "openai-responses:gpt-5-mini"]
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def compared(left, right):
    now = datetime.now(UTC)
    chance = Chance(now - timedelta(minutes=5), now)
    return side_by_side_traces(contents_of(left, chance), contents_of(right, chance))


def differing(traces):
    """Each such row's kind, with the runs that have it."""
    return [
        ((row.left or row.right).step.kind, "A" * bool(row.left) + "B" * bool(row.right))
        for row in traces.rows
        if row.differs
    ]


def request(wire, **fields):
    return RequestStep(number=1, wire=wire, **fields)


@pytest.fixture
def shop_trace(run_program, start_return):
    return lambda *edits, **options: (
        run_program(edited(start_return.solution.main, *edits), **options).trace
    )


@pytest.mark.parametrize("model", MODELS)
def test_ids_and_times_are_no_difference_and_a_description_is_one(grader, model):
    def trace(*edits):
        code = edited(AGENT.format(model=model), *edits)
        return grader.grade(lesson_of(), Program.of(code), graded=False).trace

    first, second = trace(), trace()
    assert [step.kind for step in first].count("tool_result") == 1
    assert first != second
    assert differing(compared(first, second)) == []

    traces = compared(first, trace("in a city.", "in a town or city."))
    assert differing(traces) == [("request", "AB")]
    [found] = traces.parting.differences
    assert (found.path[:2], found.path[-1]) == (("tools", "get_weather"), "description")
    assert found.right == "Get the weather in a town or city."
    assert [row.left.number for row in traces.rows if row.differs_as_before] == [5]


def test_a_missing_commit_is_one_step_that_only_one_run_has(shop_trace):
    traces = compared(shop_trace("    db.commit()\n", ""), shop_trace())
    assert differing(traces) == [("shop_change", "B")]
    assert traces.rows[-1].left.number + 1 == traces.rows[-1].right.number


def test_a_request_that_is_sent_again_shifts_nothing(shop_trace):
    traces = compared(shop_trace(), shop_trace(faults=[Fault(kind="overload", after=1)]))
    assert {sides for _, sides in differing(traces)} == {"B"}
    assert traces.parting.right.step.fault == "overload"


def test_a_result_differs_in_the_request_that_brings_it_and_in_no_later_one(run_program):
    code = """
        import anthropic
        messages = []
        for text in ("Hello", "{}", "Thanks", "Bye"):
            messages.append(dict(role="user", content=text))
            anthropic.Anthropic().messages.create(model="m", max_tokens=99, messages=messages)
            messages.append(dict(role="assistant", content="Yes."))
    """
    traces = compared(*(run_program(code.format(text)).trace for text in ("Hi", "Hi there")))
    [row] = [row for row in traces.rows if row.differs and row.left.step.kind == "request"]
    assert row.left.step.number == 2
    assert [each.path for each in row.differences] == [("new messages", "user", "content")]


def test_a_history_that_is_dropped_is_a_difference():
    first = request('{"messages": ["a"]}')
    kept, dropped = request('{"messages": ["a", "b"]}'), request('{"messages": ["b"]}')
    [found] = compared([first, kept], [first, dropped]).parting.differences
    assert (found.path, found.right) == (("earlier messages",), "none")


@pytest.mark.parametrize(
    ("left", "right", "shown"),
    [("4", '"4"', ("4", '"4"')), ("1", "true", ("1", "true")), ('""', "null", ('""', "null"))],
)
def test_values_that_look_alike_are_told_apart(left, right, shown):
    traces = compared([request(f'{{"x": {left}}}')], [request(f'{{"x": {right}}}')])
    assert [(each.left, each.right) for each in traces.parting.differences] == [shown]


def test_a_request_that_was_cut_is_compared_by_what_else_is_known():
    whole, cut = request('{"model": "m"}', tokens=9), request('{"mod…', tokens=9)
    assert (compared([whole], [cut]).parting, compared([whole], [cut]).has_outlines) == (None, True)
    [found] = compared([whole], [request('{"mod…', tokens=12)]).parting.differences
    assert (found.path, found.left, found.right) == (("tokens",), "9", "12")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("2026-03-01 13:00:01.123456", "[now]"),
        ("2026-03-01T12:00:01", "[now in UTC]"),
        ("2026-03-01T13:00:01+01:00", "[now]+01:00"),
        ("2026-03-01T15:00:00", None),
        ("2026-13-45T12:00:00", None),
        ("3 passed in 0.04s", "3 passed in [duration]s"),
        ('{"elapsed_ms": 12.5}', '{"elapsed_ms": [duration]}'),
        ('{"duration": 30, "price": 1.5}', None),
        ("call_the_customer", None),
    ],
)
def test_what_is_a_matter_of_chance(text, kept):
    chance = Chance(NOON, NOON + timedelta(seconds=1), ZoneInfo("Europe/Madrid"))
    assert chance.removed_from(text) == (kept or text)
