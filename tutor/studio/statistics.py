"""Where learners get stuck. Every figure comes from small rows, and none from reading reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress
from tutor.chat.models import Message

_SHOWN = 12
_ATTEMPTS = {"1": 1, "2": 2, "3": 3, "4 to 5": 5, "6 to 10": 10, "11 to 20": 20, "More": None}
_MESSAGES = {"1": 1, "2 to 3": 3, "4 to 10": 10, "More": None}
_PASSED = Q(first_passed_at__isnull=False)


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    percent: int


@dataclass(frozen=True)
class Chart:
    title: str
    counts: str
    bars: list[Bar]

    @classmethod
    def of(cls, title: str, rows: Iterable[tuple[str, int]], whole: int, counts: str) -> "Chart":
        return cls(title, counts, [Bar(label, n, percent(n, whole)) for label, n in rows])


def percent(part: int, whole: int) -> int:
    return min(round(100 * part / whole), 100) if whole else 0


def charts(lesson: Lesson) -> list[Chart]:
    progress = lesson.progress.all()
    totals = progress.aggregate(
        started=Count("pk"),
        passed=Count("pk", filter=_PASSED),
        before=Count("pk", filter=Q(saw_solution_first=True)),
        after=Count("pk", filter=Q(is_solution_open=True, saw_solution_first=False)),
    )
    started, passed = totals["started"], totals["passed"]
    attempts = _tally(progress.filter(_PASSED), "attempts")
    hints = [(str(count or "None"), n) for count, n in _tally(progress, "most_hints_open")]
    checks = lesson.stumbles.values_list("failed_check").annotate(n=Count("user", distinct=True))
    asked = [(n, 1) for _, n in _tally(Message.objects.filter(lesson=lesson), "user")]
    solutions = [("Before passing", totals["before"]), ("After passing", totals["after"])]
    messages = f"Tutor messages: {sum(n for n, _ in asked):,} in all"
    return [
        Chart.of("Learners", [("Started", started), ("Passed", passed)], started, "who started"),
        Chart.of("Attempts to pass", _in_bands(attempts, _ATTEMPTS), passed, "who passed"),
        Chart.of("Checks that fail most", checks.order_by("-n")[:_SHOWN], started, "who started"),
        Chart.of("Hints opened", hints, started, "who started"),
        Chart.of("Solution opened", solutions, started, "who started"),
        Chart.of(messages, _in_bands(asked, _MESSAGES), len(asked), "who asked"),
    ]


def commonest_stumbles(lesson: Lesson) -> QuerySet[Any, Any]:
    ways = lesson.stumbles.values("failed_check", "pattern")
    example = Max("pk", filter=Q(run__isnull=False))
    counted = ways.annotate(learners=Count("pk"), runs=Sum("times"), example=example)
    return counted.order_by("-learners", "-runs")[:_SHOWN]


def started_and_passed() -> dict[int, tuple[int, int]]:
    """For each lesson's id."""
    rows = Progress.objects.values_list("lesson").annotate(Count("pk"), Count("first_passed_at"))
    return {lesson: (started, passed) for lesson, started, passed in rows}


def _tally(rows: QuerySet[Any], field: str) -> list[tuple[int, int]]:
    return list(rows.values_list(field).annotate(Count("pk")).order_by(field))


def _in_bands(tally: list[tuple[int, int]], bands: dict[str, int | None]) -> list[tuple[str, int]]:
    counts = dict.fromkeys(bands, 0)
    for value, count in tally:
        counts[next(name for name, most in bands.items() if most is None or value <= most)] += count
    return list(counts.items())
