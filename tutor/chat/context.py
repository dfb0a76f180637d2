"""What the tutor knows when it answers."""

from dataclasses import dataclass, field
from functools import cached_property

from lessons.catalog import reference, worlds
from lessons.lab.values.manifests import PLAYGROUND
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report
from lessons.lab.values.source import LessonSource
from lessons.pages.setup import setup_of
from lessons.reference.search import Index
from lessons.runs import progress as progresses
from lessons.runs.models import Project, Run, Workspace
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
    is_playground: bool = False
    # A project's world, and how the model was told to misbehave in its last run.
    world: worlds.World | None = None
    fault: str = ""
    # The last run is one in which the learner wrote some of the model's replies.
    played_the_model: bool = False

    @cached_property
    def answer(self) -> Answer | None:
        """What must be kept from this learner, if anything."""
        return None if self.may_see_solution else Answer(self.lesson, self.program)


def gather(user: User, workspace: Workspace, program: Program) -> Context:
    if isinstance(workspace, Project):
        slug, runs, may_see_solution = PLAYGROUND, Run.objects.of(user, workspace), True
    else:
        progress = progresses.of(user, workspace)
        slug, runs = workspace.slug, progresses.runs_since_reset(progress)
        may_see_solution = progresses.may_see_solution(user, progress)
    run = runs.of_own_code().filter(state=Run.State.DONE).first()
    if program.is_blank:
        program = run.program if run else workspace.source.starter
    passed = user.progress.filter(passed_at__isnull=False)
    history = Message.latest(user.pk, workspace, _RECENT)
    return Context(
        slug=slug,
        lesson=workspace.source,
        course=reference.index(),
        program=program,
        report=run.report if run else None,
        is_graded=run is None or run.is_graded,
        code_changed_since_run=bool(run and _stripped(run.program) != _stripped(program)),
        may_see_solution=may_see_solution,
        passed=frozenset(passed.values_list("lesson__slug", flat=True)),
        history=[each for each in history if each.reply.strip()],
        is_playground=isinstance(workspace, Project),
        world=worlds.of(workspace.world_id) if isinstance(workspace, Project) else None,
        fault=setup_of(run).fault_in_words if run and run.faults else "",
        played_the_model=run is not None and run.kind == Run.Kind.WHAT_IF,
    )


def _stripped(program: Program) -> dict[str, str]:
    return {name: text.strip() for name, text in program.items()}
