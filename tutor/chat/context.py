"""What the tutor knows when it answers."""

from dataclasses import dataclass, field
from functools import cached_property

from lessons.catalog import reference
from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report
from lessons.lab.values.source import LessonSource
from lessons.reference.search import Index
from lessons.runs import progress as progresses
from lessons.runs.models import Run
from tutor.accounts.models import User
from tutor.chat.guard.answers import Answer
from tutor.chat.models import Message

_RECENT = 30


@dataclass(frozen=True)
class Context:
    slug: str
    lesson: LessonSource
    course: Index
    program: Program
    report: Report | None = None
    is_graded: bool = True
    code_changed_since_run: bool = False
    may_see_solution: bool = False
    passed: frozenset[str] = frozenset()
    history: list[Message] = field(default_factory=list)

    @cached_property
    def answer(self) -> Answer | None:
        """What must be kept from this learner, if anything."""
        return None if self.may_see_solution else Answer(self.lesson, self.program)


def gather(user: User, lesson: Lesson, program: Program) -> Context:
    progress = progresses.of(user, lesson)
    run = progresses.runs_since_reset(progress).of_own_code().filter(state=Run.State.DONE).first()
    if program.is_blank:
        program = run.program if run else lesson.source.starter
    passed = user.progress.filter(passed_at__isnull=False)
    return Context(
        slug=lesson.slug,
        lesson=lesson.source,
        course=reference.index(),
        program=program,
        report=run.report if run else None,
        is_graded=run is None or run.is_graded,
        code_changed_since_run=bool(run and _stripped(run.program) != _stripped(program)),
        may_see_solution=progresses.may_see_solution(user, progress),
        passed=frozenset(passed.values_list("lesson__slug", flat=True)),
        history=[each for each in Message.latest(user.pk, lesson, _RECENT) if each.reply.strip()],
    )


def _stripped(program: Program) -> dict[str, str]:
    return {name: text.strip() for name, text in program.items()}
