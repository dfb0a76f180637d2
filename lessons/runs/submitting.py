from django.conf import settings
from django.db import transaction
from django.db.models import Q
from pydantic import JsonValue

from lessons.extensions import registered
from lessons.lab.values.program import Program
from lessons.lab.values.report import Verdict
from lessons.lab.worker.grader import new_seed
from lessons.runs import pruning, queue
from lessons.runs.connections import in_turn
from lessons.runs.models import Project, Run, Workspace, within
from lessons.runs.pacing import keep_pace, lock_workspace
from lessons.runs.tasks import wake_a_worker
from lessons.users import User

_REPEATED = (
    *("user_id", "lesson_id", "project_id", "revision_id", "is_trial"),
    *("program", "message", "faults", "seed", "timezone"),
)


@in_turn()
@transaction.atomic
def submit(
    user: User,
    workspace: Workspace,
    program: Program,
    timezone: str = "UTC",
    kind: str = Run.Kind.GRADED,
    message: str = "",
    is_trial: bool = False,
    seed: int | None = None,
) -> Run:
    lock_workspace(user, workspace)
    _require_room_for(user)
    if isinstance(workspace, Project):
        revision_id, faults = workspace.world_id, workspace.faults
        kind = Run.Kind.PLAY if kind == Run.Kind.GRADED else kind
    else:
        revision_id, faults = workspace.published_id, []
    run = Run.objects.create(
        user=user,
        **within(workspace),
        revision_id=revision_id,
        faults=faults,
        kind=kind,
        is_trial=is_trial,
        message=message,
        program=program,
        timezone=timezone,
        seed=new_seed() if seed is None else seed,
    )
    if kind == Run.Kind.LIVE:
        registered.live_service.reserve(user, run.pk)
    transaction.on_commit(wake_a_worker)
    return run


@in_turn()
@transaction.atomic
def submit_again(original: Run, kind: str, replies: list[JsonValue]) -> Run:
    """The same program, world and seed, ungraded. What has been asked for already is given back."""
    assert original.workspace
    lock_workspace(original.user, original.workspace)
    if same := _asked_for_already(original, kind, replies):
        return same
    _require_room_for(original.user)
    run = Run.objects.create(
        **{name: getattr(original, name) for name in _REPEATED},
        kind=kind,
        original=original,
        is_prepared=original.is_graded or original.is_prepared,
        replies=replies,
    )
    pruning.keep_few(original.user_id, kind)
    transaction.on_commit(wake_a_worker)
    return run


def _asked_for_already(original: Run, kind: str, replies: list[JsonValue]) -> Run | None:
    """A what-if must also be the learner's last run, which is the one that the tutor speaks of."""
    last = Run.objects.filter(user=original.user_id).of_own_code().values("pk")[:1]
    wanted = Q(pk__in=last, kind=Run.Kind.WHAT_IF)
    if kind == Run.Kind.TURN:
        wanted |= Q(kind=kind)
    elif kind != Run.Kind.WHAT_IF:
        wanted = Q(kind=kind)
    usable = original.repeats.filter(wanted, is_pruned=False).exclude(verdict=Verdict.UNAVAILABLE)
    return usable.filter(replies=replies).defer("report_json").first()


def _require_room_for(user: User) -> None:
    keep_pace(Run.objects.filter(user=user).by_learners(), settings.RUNS_PER_MINUTE, "runs")
    queue.require_room_for(user.pk)
