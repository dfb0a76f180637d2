"""Where learners get stuck. Every figure comes from small rows, and none from reading reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress
from tutor.chat.models import Message

_ATTEMPTS = {"1": 1, "2": 2, "3": 3, "4 to 5": 5, "6 to 10": 10, "11 to 20": 20, "More": None}
_MESSAGES = {"1": 1, "2 to 3": 3, "4 to 10": 10, "More": None}
_LEARNERS = Q(user__is_staff=False)
_PASSED = Q(first_passed_at__isnull=False)


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    percent: int


@dataclass(frozen=True)
class Chart:
    title: str
    whole: str  # What its percentages are of.
    counts: str
    bars: list[Bar]

    @classmethod
    def of(
        cls, title: str, rows: Iterable[tuple[str, int]], total: int, whole: str, counts: str
    ) -> "Chart":
        return cls(title, whole, counts, [Bar(label, n, percent(n, total)) for label, n in rows])


def percent(part: int, whole: int) -> int:
    return min(round(100 * part / whole), 100) if whole else 0


def charts(lesson: Lesson) -> list[Chart]:
    progress = lesson.progress.filter(_LEARNERS)
    totals = progress.aggregate(
        started=Count("pk"),
        passed=Count("pk", filter=_PASSED),
        before=Count("pk", filter=Q(saw_solution_first=True)),
        after=Count("pk", filter=Q(saw_solution=True, saw_solution_first=False)),
        graded=Sum("graded_runs", default=0),
        talking=Sum("talks", default=0),
    )
    started, passed = totals["started"], totals["passed"]
    runs = [("Graded", totals["graded"]), ("Talks with the agent", totals["talking"])]
    checks = lesson.failure_counts.filter(_LEARNERS).values_list("failed_check")
    hints = [(str(count or "None"), n) for count, n in _tally(progress, "most_hints_open")]
    asked = [(n, 1) for _, n in _tally(Message.objects.filter(_LEARNERS, lesson=lesson), "user")]
    return [
        Chart.of(
            "Learners",
            [("Started", started), ("Passed", passed)],
            started,
            "who started",
            "A learner has started once they run their program, or open a hint.",
        ),
        Chart.of(
            "Runs",
            runs,
            sum(count for _, count in runs),
            "runs",
            "Runs of learners' own programs. Live runs are talks. Examples are left out, and so "
            "are runs that the site could not grade.",
        ),
        Chart.of(
            "Attempts to pass",
            _in_bands(_tally(progress.filter(_PASSED), "attempts"), _ATTEMPTS),
            passed,
            "who passed",
            "Learners, by their graded runs up to and with the first pass.",
        ),
        Chart.of(
            "Checks that fail most",
            checks.annotate(n=Count("user", distinct=True)).order_by("-n"),
            started,
            "who started",
            "Learners who had a graded run stop at this check, once or more.",
        ),
        Chart.of(
            "Hints opened", hints, started, "who started", "Learners, by the most that they opened."
        ),
        Chart.of(
            "Solution opened",
            [("Before passing", totals["before"]), ("After passing", totals["after"])],
            started,
            "who started",
            "Learners, by when they first opened it.",
        ),
        Chart.of(
            f"Tutor messages: {sum(n for n, _ in asked):,} in all",
            _in_bands(asked, _MESSAGES),
            len(asked),
            "who asked",
            "Learners, by their messages in this lesson that are still stored, free ones too.",
        ),
    ]


def commonest_failures(lesson: Lesson) -> QuerySet[Any, Any]:
    ways = lesson.failure_counts.filter(_LEARNERS).values("failed_check", "pattern")
    example = Max("pk", filter=Q(run__isnull=False))
    counted = ways.annotate(learners=Count("pk"), runs=Sum("times"), example=example)
    return counted.order_by("-learners", "-runs", "failed_check", "pattern")


def started_and_passed() -> dict[int, tuple[int, int]]:
    """For each lesson's id."""
    by_lesson = Progress.objects.filter(_LEARNERS).values_list("lesson")
    rows = by_lesson.annotate(Count("pk"), Count("first_passed_at"))
    return {lesson: (started, passed) for lesson, started, passed in rows}


def _tally(rows: QuerySet[Any], field: str) -> list[tuple[int, int]]:
    return list(rows.values_list(field).annotate(Count("pk")).order_by(field))


def _in_bands(tally: list[tuple[int, int]], bands: dict[str, int | None]) -> list[tuple[str, int]]:
    counts = dict.fromkeys(bands, 0)
    for value, count in tally:
        counts[next(name for name, most in bands.items() if most is None or value <= most)] += count
    return list(counts.items())
