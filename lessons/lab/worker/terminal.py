"""A report as text for a terminal."""

import json
import re
from collections.abc import Iterator
from textwrap import indent

from lessons.lab.values.faults import FaultKind
from lessons.lab.values.program import MAIN
from lessons.lab.values.report import (
    Remark,
    ReplyStep,
    Report,
    RequestStep,
    Score,
    Step,
    ToolCallStep,
    ToolResultStep,
)
from lessons.lab.values.timeline import Line

_VALUE_CHARS = 200
_MARKS = {True: "ok  ", False: "FAIL", None: "--  "}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def describe(name: str, report: Report, with_trace: bool = False) -> str:
    steps = [line for step in report.trace for line in step_lines(step)] if with_trace else []
    place = f"Look at {report.file}:{report.line}" if report.file not in (None, MAIN) else ""
    parts = [
        f"{name}: {report.verdict} ({report.duration_ms:.0f} ms)",
        indent(report.output.rstrip("\n"), "  | ", lambda _: True) if report.output else "",
        indent("\n".join(steps), "  "),
        indent("\n".join(_lines(report.lines or [])), "  "),
        *(indent("\n".join([each.title, *each.lines()]), "  ") for each in report.pictures),
        "\n".join(f"  {_MARKS[check.passed]}  {check.name}" for check in report.plain_checks),
        "\n".join(line for score in report.scorecard for line in _score(score, with_trace)),
        "\n".join(filter(None, [report.message, place, report.hint and f"Hint: {report.hint}"])),
        "\n".join(map(_remark, report.remarks)),
    ]
    # A program's output must not be able to drive the terminal.
    return (
        _CONTROL.sub(lambda found: ascii(found[0])[1:-1], "\n\n".join(filter(None, parts))) + "\n"
    )


def _score(score: Score, with_trace: bool) -> Iterator[str]:
    count = f" ({score.passes} of {len(score.conversations)})" if score.conversations else ""
    yield f"  {_MARKS[score.passed]}  {score.requirement}{count}"
    for each in score.conversations:
        if not each.passed:
            yield f"          {each.title}: {each.message}"
            for step in each.trace if with_trace else []:
                yield from (f"            {line}" for line in step_lines(step))
    if score.message:
        yield f"          {score.message}"


def _lines(lines: list[Line]) -> Iterator[str]:
    """Each with the variables that differ from the line before."""
    before: dict[str, str] = {}
    for line in lines:
        if line.left_out:
            yield f"… {line.left_out:,} lines are left out"
        yield f"{line.file}:{line.line}"
        changed = (pair for pair in line.variables.items() if pair not in before.items())
        yield from (f"    {name} = {text:.{_VALUE_CHARS}}" for name, text in changed)
        before = line.variables


def _remark(remark: Remark) -> str:
    place = f" ({remark.file}:{remark.line})" if remark.line else ""
    return f"Remark{place}: {remark.message}"


def step_lines(step: Step) -> Iterator[str]:
    match step:
        case RequestStep(summary=summary) if summary:
            yield f"other request: {summary} {step.refused}".rstrip()
        case RequestStep(fault=FaultKind() as fault):
            yield f"request {step.number}: fault asked for: {fault.meaning}"
        case RequestStep(refused=refused) if refused:
            yield f"request {step.number}: refused: {refused}"
        case RequestStep():
            tools = ", ".join(step.tools) or "none"
            yield f"request {step.number}: {step.tokens} tokens, tools: {tools}"
            yield from (f"    {said.role}: {said.text}" for said in step.new)
        case ReplyStep():
            by = ", written by the learner" if step.written_by == "learner" else ""
            yield f"reply{by}: {step.tokens} tokens{': ' if step.text else ''}{step.text}"
            if step.thinking:
                yield f"    thinking: {step.thinking}"
            if step.fault:
                yield f"    fault asked for: {step.fault.meaning}"
            yield from (f"    why: {reason}" for reason in step.reasons)
        case ToolCallStep():
            yield f"tool call: {step.name} {json.dumps(step.arguments, ensure_ascii=False)}"
        case ToolResultStep():
            yield f"tool {'error' if step.is_error else 'result'}: {step.name} -> {step.result}"
        case _:
            yield from step.lines()
