"""What proves a lesson: the programs to run, and how each must come out."""

from dataclasses import dataclass

from lessons.lab.values.invisible import looks_like
from lessons.lab.values.page import examples, expected_output, matches
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader

_NO_PAGE = "The page is empty. Write what the lesson teaches, and what the learner must do."


@dataclass(frozen=True)
class Claim:
    """What a lesson says of one of its programs."""

    name: str
    code: str
    passes: bool
    is_graded: bool = True
    output: str | None = None
    message: str = ""
    flaw: str = ""  # What is wrong whatever the run shows.

    def fault(self, report: Report) -> str:
        """Empty if the report bears the claim out."""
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


def claims(lesson: LessonSource) -> list[Claim]:
    empty = Claim("lesson.md", "pass", passes=True, is_graded=False, flaw=_NO_PAGE)
    return [
        *([empty] if looks_like(lesson.page, "") else []),
        Claim("solution.py", lesson.solution, passes=True, output=expected_output(lesson.page)),
        Claim("starter.py", lesson.starter, passes=False),
        *(Claim(name, code, passes=True) for name, code in lesson.others.items()),
        *(Claim(m.name, m.code, passes=False, message=m.expected) for m in lesson.mistakes),
        *(
            Claim(
                f"lesson.md, the example at line {example.line}",
                example.code,
                passes=True,
                is_graded=False,
                output=example.output,
            )
            for example in examples(lesson.page)
        ),
    ]


def verify(grader: Grader, lesson: LessonSource) -> dict[str, str]:
    """Each program's fault, by its name."""
    return {
        claim.name: claim.fault(
            grader.grade(lesson, claim.code, graded=claim.is_graded, for_author=True)
        )
        for claim in claims(lesson)
    }
