"""A run's life. The database holds its state, so a lost or repeated message does no harm."""

import logging
from collections.abc import Collection
from datetime import timedelta
from functools import cache
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, F, Q
from django.utils import timezone

from lessons.lab.values.report import Report, Verdict
from lessons.runs import progress
from lessons.runs.models import Run, RunQuerySet, RunTotal, Worker
from lessons.runs.pacing import TooFast

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
# How long a run waits when no worker is alive at all.
PATIENCE = timedelta(seconds=60)
_LOST_SECONDS = 20
_SOON = timedelta(seconds=4)


class QueueFull(Exception):
    def __init__(self) -> None:
        super().__init__(
            f"The site is busy: {settings.QUEUE_LIMIT} runs are waiting, which is its limit. "
            "Your code is kept. Run it again in a moment."
        )


def claim() -> Run | None:
    """Take the run that has waited longest, among learners who have none in progress."""
    queued = Run.objects.queued()
    while run := _claimable().first():
        now = timezone.now()
        try:
            with transaction.atomic():
                won = queued.filter(pk=run.pk, attempts=run.attempts).update(
                    state=Run.State.RUNNING, started_at=now, attempts=F("attempts") + 1
                )
        except IntegrityError:
            continue  # Another worker has just taken another run of this learner's.
        if won:
            run.state, run.started_at, run.attempts = Run.State.RUNNING, now, run.attempts + 1
            return run
    return None


@cache
def _claimable() -> RunQuerySet:
    """Built once, as that takes longer than the query. Derive from it, and never iterate it."""
    busy = Run.objects.filter(state=Run.State.RUNNING).values("user_id")
    return Run.objects.queued().exclude(user_id__in=busy)


def learners_waiting() -> int:
    return _claimable().order_by().values("user_id").distinct().count()


def position_of(run: Run) -> int:
    """1 for the next. Each learner ahead counts once, because their other runs will move back."""
    ahead = Run.objects.queued().filter(queued_at__lt=run.queued_at).order_by()
    return ahead.values("user_id").distinct().count() + 1


def require_room_for(user_id: int) -> None:
    """Lock the learner first."""
    unfinished = Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING]).by_learners()
    counts = unfinished.aggregate(
        waiting=Count("pk", filter=Q(state=Run.State.QUEUED)),
        theirs=Count("pk", filter=Q(user_id=user_id)),
    )
    share = max(settings.QUEUE_LIMIT // 10, 2)
    if counts["theirs"] >= share:
        raise TooFast(f"You have {share} runs in the queue, which is one learner's limit.", _SOON)
    if counts["waiting"] >= settings.QUEUE_LIMIT:
        raise QueueFull


@transaction.atomic
def finish(run: Run, report: Report) -> None:
    """Store the report, unless the run has since been taken from whoever graded it."""
    now = timezone.now()
    still_ours = Run.objects.filter(pk=run.pk, state=run.state, attempts=run.attempts)
    # A program that asks for no more replies has come to its result.
    has_ended = not (report.halted_at or report.verdict is Verdict.UNAVAILABLE)
    kind = Run.Kind.WHAT_IF if run.kind == Run.Kind.TURN and has_ended else run.kind
    if not still_ours.update(
        state=Run.State.DONE,
        verdict=report.verdict,
        finished_at=now,
        kind=kind,
        **run.storing(report),
    ):
        return
    waiting = Run.objects.filter(user_id=run.user_id, state=Run.State.QUEUED)
    waiting.filter(queued_at__lt=now).update(queued_at=now)
    progress.record(run, report)
    if not run.is_trial:
        began = run.started_at or now
        RunTotal.count(kind, report.verdict, began - run.created_at, now - began)
    logger.info("%s ended %s in %.0f ms", run, report.verdict, report.duration_ms)


def still_grading(runs: Collection[UUID]) -> None:
    now = timezone.now()
    if runs:
        Run.objects.filter(pk__in=runs, started_at__lt=now - Worker.HEARTBEAT).update(seen_at=now)


def requeue_lost() -> None:
    def overdue(seconds: int) -> Q:
        since = timezone.now() - timedelta(seconds=seconds)
        return Q(started_at__lt=since) & ~Q(seen_at__gte=since)

    # A live run costs money, so it is repeated only once it must have ended.
    live_overdue = overdue(settings.LIVE_RUN_SECONDS + 70)
    other_overdue = ~Q(kind=Run.Kind.LIVE) & overdue(_LOST_SECONDS)
    lost = Run.objects.filter(live_overdue | other_overdue, state=Run.State.RUNNING)
    for run in lost:
        logger.warning("%s was lost by its worker, on try %s", run, run.attempts)
        if run.attempts < MAX_ATTEMPTS:
            lost.filter(pk=run.pk).update(state=Run.State.QUEUED)
        else:
            finish(run, Report.unavailable("Its worker stopped each time. Run it again later."))


def give_up_if_abandoned(run: Run) -> bool:
    """With no worker there is no sweep either, so whoever is waiting for the run ends it.

    `run` then holds its report.
    """
    is_overdue = run.state != Run.State.DONE and run.created_at <= timezone.now() - PATIENCE
    if not is_overdue or Worker.objects.alive().exists():
        return False
    finish(run, Report.unavailable("No worker is running. Run it again when the site is mended."))
    run.refresh_from_db()
    return True
