"""A learner's work on one lesson or project, as its page opens."""

from dataclasses import dataclass, field
from uuid import UUID

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.runs import progress as progresses
from lessons.runs.models import Draft, Progress, Project, Run, Workspace
from lessons.users import UserOrVisitor


@dataclass(frozen=True)
class Work:
    workspace: Workspace
    progress: Progress = field(default_factory=Progress)
    draft: Draft | None = None
    run: Run | None = None
    solution_is_withheld: bool = False

    @classmethod
    def of(cls, user: UserOrVisitor, workspace: Workspace) -> "Work":
        if isinstance(workspace, Project):
            draft = Draft.objects.filter(project=workspace).first()
            return cls(
                workspace, draft=draft, run=Run.objects.of(workspace.user_id, workspace).first()
            )
        progress = progresses.of(user, workspace)
        if not user.is_authenticated:
            return cls(workspace, progress)
        draft = Draft.objects.filter(user=user, lesson=workspace).first()
        run = progresses.runs_since_reset(progress).graded().first()
        return cls(workspace, progress, draft, run, progresses.solution_is_withheld(user, progress))

    def run_to_show(self, user: UserOrVisitor, named: str | None) -> Run | None:
        """The learner's run that the address names, or else their last."""
        if not (named and user.is_authenticated):
            return self.run
        try:
            theirs = Run.objects.of(user, self.workspace).of_own_code().filter(pk=UUID(named))
        except ValueError:
            return self.run
        return theirs.first() or self.run

    @property
    def program(self) -> Program:
        latest = self.draft or self.run
        return latest.program if latest else self.workspace.source.starter

    @property
    def lesson_has_changed(self) -> bool:
        seen = [each.revision_id for each in (self.draft, self.run) if each and each.revision_id]
        return isinstance(self.workspace, Lesson) and self.workspace.differs_from(seen)
