"""Proving a lesson in the real sandbox."""

from collections.abc import Iterator
from dataclasses import dataclass

from lessons.lab.grader import Grader
from lessons.lab.page import examples, expected_output, matches
from lessons.lab.report import Report, Verdict
from lessons.lab.source import LessonSource

_NOT_A_FAILURE = (Verdict.PASSED, Verdict.UNAVAILABLE)


@dataclass(frozen=True)
class Proof:
    """One program's run. `fault` is empty if it went as the lesson says that it should."""

    name: str
    report: Report
    fault: str = ""


def verify(grader: Grader, lesson: LessonSource) -> Iterator[Proof]:
    report = grader.grade(lesson, lesson.solution)
    fault = _not_passed(report) or _other_output(report, expected_output(lesson.page))
    yield Proof("solution.py", report, fault)

    report = grader.grade(lesson, lesson.starter)
    yield Proof("starter.py", report, _not_failed(report))

    for name, code in lesson.others.items():
        report = grader.grade(lesson, code)
        yield Proof(name, report, _not_passed(report))

    for mistake in lesson.mistakes:
        report = grader.grade(lesson, mistake.code)
        fault = _not_failed(report)
        if not fault and mistake.expected not in report.message:
            fault = f"its message lacks “{mistake.expected}”: {report.message}"
        yield Proof(mistake.name, report, fault)

    for example in examples(lesson.page):
        report = grader.grade(lesson, example.code, graded=False)
        fault = _not_passed(report) or _other_output(report, example.output)
        yield Proof(f"lesson.md, the example at line {example.line}", report, fault)


def _not_passed(report: Report) -> str:
    if report.verdict is Verdict.PASSED:
        return ""
    return f"it should pass, but its verdict is {report.verdict}: {report.message}"


def _not_failed(report: Report) -> str:
    if report.verdict not in _NOT_A_FAILURE:
        return ""
    return f"it should fail, but its verdict is {report.verdict}. {report.message}".strip()


def _other_output(report: Report, shown: str | None) -> str:
    if shown is None or matches(shown, report.output):
        return ""
    return f"the page shows other output than it prints:\n{report.output}"
