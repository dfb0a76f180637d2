"""How the site is doing now."""

import statistics
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max
from django.utils import timezone

from lessons.lab.values.report import Verdict
from lessons.runs.models import Run, Worker
from tutor.accounts.models import Budget, Fault, Usage
from tutor.studio.statistics import Chart

RECENT_RUNS = 1000


@dataclass(frozen=True)
class Spread:
    label: str
    median_ms: float
    p95_ms: float

    @classmethod
    def of(cls, label: str, times: list[timedelta]) -> "Spread":
        ms = sorted(time / timedelta(milliseconds=1) for time in times)
        return cls(label, statistics.median(ms), ms[len(ms) * 95 // 100])


class Status:
    def __init__(self) -> None:
        self.since = timezone.now() - timedelta(days=1)
        self.workers = Worker.objects.order_by("name")
        self.faults = Fault.objects.order_by("service")
        self.warnings = Budget.current().price_warnings()
        self.alive = set(Worker.objects.alive())
        self.queued = Run.objects.queued().count()
        self.running = Run.objects.filter(state=Run.State.RUNNING).count()
        recent = Run.objects.filter(created_at__gt=self.since).by_learners().exclude(verdict="")
        self._runs = list(
            recent.values_list("verdict", "created_at", "started_at", "finished_at")[:RECENT_RUNS]
        )

    @property
    def waiting_since(self) -> datetime | None:
        return Run.objects.queued().values_list("created_at", flat=True).first()

    @property
    def verdicts(self) -> Chart:
        counts = Counter(run[0] for run in self._runs)
        counted = "Runs of every kind, by anyone, but for previews and verifications."
        rows = [(verdict, counts[verdict]) for verdict in Verdict]
        return Chart.of("Verdicts", rows, len(self._runs), "runs", counted)

    @property
    def times(self) -> list[Spread]:
        graded = [(made, began, ended) for _, made, began, ended in self._runs if began and ended]
        if not graded:
            return []
        return [
            Spread.of("In the queue", [began - made for made, began, _ in graded]),
            Spread.of("Being graded", [ended - began for _, began, ended in graded]),
        ]

    @property
    def model_uses(self) -> int:
        return Usage.objects.filter(created_at__gt=self.since).count()

    @property
    def model_failures(self) -> object:
        failed = Usage.objects.filter(created_at__gt=self.since).exclude(failure="")
        return failed.values("kind", "failure").annotate(count=Count("pk"), last=Max("created_at"))
