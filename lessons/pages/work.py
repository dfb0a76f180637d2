"""A learner's work on one lesson, as its page opens."""

from dataclasses import dataclass

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.runs import progress as progresses
from lessons.runs.models import Draft, Progress, Run
from lessons.users import UserOrVisitor


@dataclass(frozen=True)
class Work:
    lesson: Lesson
    progress: Progress
    draft: Draft | None = None
    run: Run | None = None
    solution_is_withheld: bool = False

    @classmethod
    def of(cls, user: UserOrVisitor, lesson: Lesson) -> "Work":
        progress = progresses.of(user, lesson)
        if not user.is_authenticated:
            return cls(lesson, progress)
        draft = Draft.objects.filter(user=user, lesson=lesson).first()
        run = progresses.runs_since_reset(progress).graded().first()
        return cls(lesson, progress, draft, run, progresses.solution_is_withheld(user, progress))

    @property
    def program(self) -> Program:
        latest = self.draft or self.run
        return latest.program if latest else self.lesson.source.starter

    @property
    def lesson_has_changed(self) -> bool:
        seen = [each.revision_id for each in (self.draft, self.run) if each]
        return self.lesson.differs_from(seen)
