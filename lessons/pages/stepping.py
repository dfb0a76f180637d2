"""A timeline as a learner steps through it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from django.template.loader import render_to_string

from lessons.lab.values.program import Program
from lessons.lab.values.report import (
    ReplyStep,
    Report,
    RequestStep,
    Step,
    ToolCallStep,
    ToolResultStep,
    Verdict,
)
from lessons.lab.values.timeline import Call, Moment, Span, Timeline

_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


@dataclass
class _Stop:
    """Python passes to and fro over the lines of a long statement. A reader wants it once."""

    moment: Moment
    stack: list[Call]
    span: Span
    # How many lines ran just before it, and were not kept.
    left_out: int
    has_sent: bool


def _stops_in(timeline: Timeline) -> tuple[list[_Stop], list[int]]:
    """And for each moment, the stop that it belongs to."""
    spans = {
        (file, line): (first, last)
        for file, statements in timeline.long_statements.items()
        for first, last in statements
        for line in range(first, last + 1)
    }
    stops: list[_Stop] = []
    places, lines = [], 0
    for moment in timeline.moments:
        left_out, lines = moment.lines - lines - (moment.event == "line"), moment.lines
        stack = [call for call in moment.stack if not call.function.endswith(_COMPREHENSIONS)]
        call = (stack := stack or moment.stack)[-1]
        span = spans.get((call.file, call.line), (call.line, call.line))
        stop = _Stop(moment, stack, span, max(left_out, 0), moment.event == "request")
        is_inner = call is not moment.stack[-1]
        if stops and not stop.left_out and _goes_on(stops[-1], stop, is_inner):
            stops[-1].has_sent |= stop.has_sent
        else:
            stops.append(stop)
        places.append(len(stops) - 1)
    return stops, places


def as_json(report: Report, program: Program, original: Report | None) -> dict[str, Any]:
    timeline = report.timeline or Timeline()
    stops, places = _stops_in(timeline)
    # A program that uses chance or the clock need not do the same again.
    theirs = original.trace if original and original.trace else report.trace
    pairs = zip(report.trace, theirs, strict=False)
    alike = sum(1 for _ in takewhile(lambda pair: _in_words(pair[0]) == _in_words(pair[1]), pairs))
    has_differed = not alike == len(report.trace) == len(theirs)
    return {
        "program": dict(program),
        "stops": list(map(_stop_as_json, stops)),
        "values": timeline.values,
        "output": timeline.output,
        "views": [
            {
                "title": view.title,
                "html": render_to_string(f"runs/worlds/{view.kind}.html", {"view": view}),
            }
            for view in timeline.views
        ],
        "trace": [
            {
                "stop": places[cause],
                "words": _in_words(step),
                "is_model_call": isinstance(step, RequestStep) and not step.summary,
                "is_in_original": number < alike,
            }
            for number, (step, cause) in enumerate(zip(report.trace, timeline.causes, strict=False))
        ],
        "ending": report.message,
        "was_checked": bool(original and len(original.checks) > 1 and original.checks[0].passed),
        "notes": list(_notes(report, timeline, original, has_differed)),
    }


def _goes_on(last: _Stop, stop: _Stop, is_inner: bool) -> bool:
    event, was = stop.moment.event, last.moment.event
    if is_inner and event in ("line", "return") and was != "line":
        return True
    if was != "line" or (last.stack[-1].number, last.span) != (stop.stack[-1].number, stop.span):
        return False
    if event == "request":
        return not last.has_sent
    is_long = stop.span[0] != stop.span[1]
    return (event == "line" and is_long) or (is_inner and event in ("line", "return"))


def _stop_as_json(stop: _Stop) -> dict[str, Any]:
    fields = {"event", "value", "calls_left_out", "is_in_a_thread", "printed", "world"}
    return {
        **stop.moment.model_dump(include=fields),
        "stack": [call._asdict() for call in stop.stack],
        "span": stop.span,
        "left_out": stop.left_out,
    }


def _notes(
    report: Report, timeline: Timeline, original: Report | None, has_differed: bool
) -> Iterator[str]:
    if not timeline.moments:
        yield f"There is no line to step through. {report.message}"
        return
    if left_out := timeline.lines_left_out:
        yield (
            f"This run is long, so its start and its end are kept. {left_out:,} of its "
            f"{timeline.lines_run:,} lines are left out."
        )
    if report.verdict is Verdict.STOPPED and original and original.verdict is not Verdict.STOPPED:
        yield "Recording slows a program, so this one reached a limit that it had not before."
    elif has_differed:
        yield "Your program did not do quite the same this time, so the trace's later steps differ."


def _in_words(step: Step) -> str:
    match step:
        case RequestStep() if not step.summary:
            return f"request {step.number} is sent{', and refused' if step.refused else ''}"
        case RequestStep():
            return "a request is sent that is no model call"
        case ReplyStep():
            return "the model replies"
        case ToolCallStep():
            return f"the model's call of {step.name}"
        case ToolResultStep():
            return f"the {'error' if step.is_error else 'result'} from {step.name}"
        case _:
            return step.summary
