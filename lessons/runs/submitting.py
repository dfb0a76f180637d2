from typing import cast

from django.conf import settings
from django.db import transaction

from lessons.catalog.models import Lesson
from lessons.extensions import registered
from lessons.lab.values.program import Program
from lessons.lab.worker.grader import new_seed
from lessons.runs import queue
from lessons.runs.connections import in_turn
from lessons.runs.models import Run
from lessons.runs.pacing import keep_pace, lock_learner
from lessons.runs.tasks import wake_a_worker
from lessons.users import User


@in_turn()
@transaction.atomic
def submit(
    user: User,
    lesson: Lesson,
    program: Program,
    timezone: str = "UTC",
    kind: str = Run.Kind.GRADED,
    message: str = "",
    is_trial: bool = False,
) -> Run:
    lock_learner(user)
    keep_pace(Run.objects.filter(user=user).by_learners(), settings.RUNS_PER_MINUTE, "runs")
    queue.require_room_for(user.pk)
    run = Run.objects.create(
        user=user,
        lesson=lesson,
        revision_id=cast(int, lesson.published_id),
        kind=kind,
        is_trial=is_trial,
        message=message,
        program=program,
        timezone=timezone,
        seed=new_seed(),
    )
    if kind == Run.Kind.LIVE:
        registered.live_service.reserve(user, run.pk)
    transaction.on_commit(wake_a_worker)
    return run
