"""Traces are most of what a site stores. Old ones go; code, output and passes stay, and so
does the whole of a run that is shared."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from lessons.lab.values.report import Verdict
from lessons.runs import storage
from lessons.runs.models import Run, RunQuerySet

# Few enough that the write lock is soon free again.
_BATCH = 100
_KEPT_WHOLE = 5
_LARGE = ("halted_at", "trace", "world", "scorecard", "timeline")
# These can be made again, and must not crowd real runs out of a learner's storage.
_MOST_OF_A_KIND: dict[str, int] = {Run.Kind.STEPS: 5, Run.Kind.TURN: 100}


def prune_some() -> None:
    before = timezone.now() - timedelta(days=settings.TRACE_DAYS)
    _prune_oldest(Run.objects.filter(created_at__lt=before), _BATCH)


def keep_few(user_id: int, kind: str) -> None:
    if most := _MOST_OF_A_KIND.get(kind):
        theirs = Run.objects.filter(user=user_id, kind=kind, state=Run.State.DONE)
        theirs.filter(pk__in=list(theirs.values_list("pk", flat=True)[most:])).only("pk").delete()


def hold_limit(user_id: int) -> None:
    """Past a learner's limit their oldest traces go, and if that is not enough, their oldest runs.
    The latest pass of each lesson stays, and every shared run."""
    runs, limit = Run.objects.filter(user_id=user_id).by_learners(), storage.limit(storage.RUNS)
    if _size(runs) <= limit:
        return
    runs = runs.filter(state=Run.State.DONE)
    older = runs.exclude(pk__in=list(runs.values_list("pk", flat=True)[:_KEPT_WHOLE]))
    while _prune_oldest(older, _KEPT_WHOLE):
        if _size(runs) <= limit:
            return
    passes = runs.graded().filter(verdict=Verdict.PASSED).order_by("created_at")
    latest = list(dict(passes.values_list("lesson_id", "pk")).values())
    others = runs.exclude(pk__in=latest).unshared()
    storage.keep_newest(others, "size", limit - _size(runs) + _size(others))


def _size(runs: RunQuerySet) -> int:
    return int(runs.aggregate(bytes=Sum("size", default=0))["bytes"])


def _prune_oldest(runs: RunQuerySet, count: int) -> int:
    whole = runs.unshared().filter(is_pruned=False).exclude(report_json="")
    changes = {run.pk: _without_trace(run) for run in whole.order_by("created_at")[:count]}
    if changes:
        with transaction.atomic():
            for pk, columns in changes.items():
                Run.objects.unshared().filter(pk=pk).update(is_pruned=True, **columns)
    return len(changes)


def _without_trace(run: Run) -> dict[str, object]:
    """A report with nothing to remove, or a damaged one, is left as it is."""
    if not (report := run.report) or not any(getattr(report, name) for name in _LARGE):
        return {}
    report = report.model_copy(
        update={"trace": [], "world": [], "step": None, "timeline": None, "halted_at": None},
        deep=True,
    )
    for score in report.scorecard:
        for conversation in score.conversations:
            conversation.trace = []
    return run.storing(report)
