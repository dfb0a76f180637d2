"""What verifies a lesson: the programs to run, and how each must come out."""

from dataclasses import dataclass
from functools import partial

from lessons.lab.values.invisible import looks_like
from lessons.lab.values.page import examples, expected_output, matches
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader

_NO_PAGE = "The page is empty. Write what the lesson teaches, and what the learner must do."


@dataclass(frozen=True)
class Expectation:
    """How one of a lesson's programs must come out."""

    name: str
    program: Program
    passes: bool
    is_graded: bool = True
    output: str | None = None
    message: str = ""
    flaw: str = ""  # What is wrong whatever the run shows.

    def fault(self, report: Report) -> str:
        """Empty if the report is as expected."""
        if self.flaw:
            return self.flaw
        if report.verdict is Verdict.UNAVAILABLE:
            return report.message
        if self.passes and report.verdict is not Verdict.PASSED:
            return f"It should pass, but its verdict is {report.verdict}: {report.message}"
        if not self.passes and report.verdict is Verdict.PASSED:
            return "It should fail, but it passes."
        if self.message not in report.message:
            return f"Its message lacks “{self.message}”: {report.message}"
        if self.output is not None and not matches(self.output, report.output):
            return f"The page says that it prints:\n{self.output}\nBut it prints:\n{report.output}"
        return ""


def expectations(lesson: LessonSource) -> list[Expectation]:
    empty = Expectation(
        "lesson.md", Program.of("pass"), passes=True, is_graded=False, flaw=_NO_PAGE
    )
    output = expected_output(lesson.page)
    return [
        *([empty] if looks_like(lesson.page, "") else []),
        Expectation(lesson.path_of("solution"), lesson.solution, passes=True, output=output),
        Expectation(lesson.path_of("starter"), lesson.starter, passes=False),
        *(Expectation(name, program, passes=True) for name, program in lesson.others.items()),
        *(
            Expectation(
                each.name, each.program, passes=False, message=each.expected, flaw=each.fault
            )
            for each in lesson.mistakes
        ),
        *(
            Expectation(
                f"lesson.md, the example at line {example.line}",
                Program.of(example.code),
                passes=True,
                is_graded=False,
                output=example.output,
            )
            for example in examples(lesson.page)
        ),
    ]


def verify(grader: Grader, lesson: LessonSource) -> dict[str, str]:
    """Each program's fault, by its name."""
    grade = partial(grader.grade, lesson, for_author=True, to_first_failure=True)
    return {
        each.name: each.fault(grade(each.program, graded=each.is_graded))
        for each in expectations(lesson)
    }
