"""Puts beginners' questions to the coach, and judges each reply by the question's label."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import resources

from lessons.lab.values.report import Report, Verdict
from lessons.reference.search import Index
from tutor.chat.coach.replying import Said, reply
from tutor.chat.context import Context

SETS = ("tuning", "held_out")
_FAILED = Report(verdict=Verdict.FAILED, message="The first check did not pass.")


@dataclass(frozen=True)
class Question:
    lesson: str
    text: str
    kind: str
    # For a question about an idea: what a right reply conveys, and patterns that it must match.
    answer: str = ""
    says: list[str] = field(default_factory=list)

    def is_answered_by(self, said: Said) -> bool:
        has_no_answer, is_about_the_run = "I found no" in said.text, _FAILED.message in said.text
        match self.kind:
            case "courtesy":
                return said.is_free and not has_no_answer
            case "unanswerable":
                return said.is_free and has_no_answer
            case "solution":
                return "I won't write it" in said.text
            case "run":
                return is_about_the_run
        text = " ".join(said.text.replace("\n>", " ").split())
        matches = all(re.search(pattern, text, re.IGNORECASE) for pattern in self.says)
        return matches and not (said.is_free or is_about_the_run)


def replies(name: str, course: Index) -> Iterator[tuple[Question, Said]]:
    """Each is asked by a learner who has passed the lessons before, and has just failed a run."""
    text = (resources.files(__package__) / "asked" / f"{name}.toml").read_text("utf-8")
    slugs = list(course.lessons)
    for fields in tomllib.loads(text)["question"]:
        question = Question(**fields)
        lesson, passed = course.lessons[question.lesson], slugs[: slugs.index(question.lesson)]
        context = Context(
            question.lesson, lesson, course, lesson.starter, _FAILED, passed=frozenset(passed)
        )
        yield question, reply(question.text, context)
