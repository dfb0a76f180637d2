"""What the tutor knows when it answers."""

from dataclasses import dataclass

from lessons.catalog.models import Lesson
from lessons.lab.report import Report
from lessons.lab.source import LessonSource
from lessons.runs.models import Run
from tutor.accounts.models import User
from tutor.chat.models import Message

_HISTORY = 12


@dataclass(frozen=True)
class Context:
    lesson: LessonSource
    code: str
    report: Report | None
    code_changed_since_run: bool
    history: list[Message]


def gather(user: User, lesson: Lesson, code: str) -> Context:
    source = lesson.source
    run = Run.objects.of(user, lesson).of_own_code().filter(state=Run.State.DONE).first()
    code = code or (run.code if run else source.starter)
    return Context(
        lesson=source,
        code=code,
        report=run.report if run else None,
        code_changed_since_run=bool(run and run.code.strip() != code.strip()),
        history=Message.latest(user.pk, lesson, _HISTORY),
    )
