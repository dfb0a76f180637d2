"""What the tutor knows when it answers."""

from dataclasses import dataclass, field

from lessons.catalog.models import Lesson
from lessons.lab.report import Report
from lessons.lab.source import LessonSource
from lessons.runs import progress as progresses
from lessons.runs.models import Run
from tutor.accounts.models import User
from tutor.chat.models import Message
from tutor.chat.passages import Index, course_index

_RECENT = 30


@dataclass(frozen=True)
class Context:
    slug: str
    lesson: LessonSource
    course: Index
    code: str
    report: Report | None = None
    is_graded: bool = True
    code_changed_since_run: bool = False
    may_see_solution: bool = False
    history: list[Message] = field(default_factory=list)


def gather(user: User, lesson: Lesson, code: str) -> Context:
    progress = progresses.of(user, lesson)
    run = progresses.runs_since_reset(progress).of_own_code().filter(state=Run.State.DONE).first()
    code = code or (run.code if run else lesson.source.starter)
    return Context(
        slug=lesson.slug,
        lesson=lesson.source,
        course=course_index(),
        code=code,
        report=run.report if run else None,
        is_graded=run is None or run.is_graded,
        code_changed_since_run=bool(run and run.code.strip() != code.strip()),
        may_see_solution=progresses.may_see_solution(user, progress),
        history=Message.latest(user.pk, lesson, _RECENT),
    )
