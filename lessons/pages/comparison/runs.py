"""All that the page shows of two runs."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Literal
from zoneinfo import ZoneInfo

from lessons.lab.values.events import WaitStep
from lessons.lab.values.program import MAIN
from lessons.lab.values.report import CheckResult, RequestStep, Score, Verdict
from lessons.pages.comparison.chance import Chance
from lessons.pages.comparison.circumstances import circumstances, why_no_trace
from lessons.pages.comparison.contents import contents_of
from lessons.pages.comparison.pairing import Pairer
from lessons.pages.comparison.texts import Listing, side_by_side
from lessons.pages.comparison.traces import Traces, side_by_side_traces
from lessons.runs.models import Run

# Shared among the files that differ.
_LINES_OF_CODE = 1200
_LINES_OF_OUTPUT = 200
_MOST_SECONDS_AHEAD = 600


@dataclass(frozen=True)
class File:
    name: str
    change: Literal["changed", "added", "removed"]
    listing: Listing


@dataclass(frozen=True)
class Outcome:
    check: CheckResult
    # Only of a requirement.
    score: Score | None


@dataclass(frozen=True)
class Check:
    name: str
    # Of each run, or None for one that did not have this check.
    outcomes: tuple[Outcome | None, Outcome | None]

    @property
    def differs(self) -> bool:
        """Only one that both runs reached can."""
        reached = [each for each in self.outcomes if each and each.check.passed is not None]
        return len({(each.check.passed, each.score and each.score.passes) for each in reached}) > 1


@dataclass(frozen=True)
class Comparison:
    left: Run
    right: Run

    @property
    def sides(self) -> list[tuple[str, Run]]:
        return [("A", self.left), ("B", self.right)]

    @cached_property
    def circumstances(self) -> list[str]:
        return list(circumstances(self.left, self.right))

    @cached_property
    def missing_traces(self) -> list[str]:
        return [why for name, run in self.sides if (why := why_no_trace(name, run))]

    @cached_property
    def traces(self) -> Traces | None:
        if self.missing_traces or not (self.left.report and self.right.report):
            return None
        return side_by_side_traces(
            contents_of(self.left.report.trace, _chance_in(self.left)),
            contents_of(self.right.report.trace, _chance_in(self.right)),
        )

    @cached_property
    def files(self) -> list[File]:
        """Those that differ."""
        left, right, pairer = self.left.program, self.right.program, Pairer()
        names = [name for name in {*left, *right} if left.get(name) != right.get(name)]
        room = _LINES_OF_CODE // max(len(names), 1)
        return [
            File(
                name,
                "added" if name not in left else "changed" if name in right else "removed",
                side_by_side(left.get(name, ""), right.get(name, ""), pairer, room),
            )
            for name in sorted(names, key=lambda name: (name != MAIN, name))
        ]

    @property
    def same_files(self) -> list[str]:
        return [
            name for name, text in self.left.program.items() if self.right.program.get(name) == text
        ]

    @cached_property
    def checks(self) -> list[Check]:
        left, right = _outcomes(self.left), _outcomes(self.right)
        checks = []
        for i, j in Pairer().pair(*([(o.check.name,) for o in side] for side in (left, right))):
            outcomes = (None if i is None else left[i], None if j is None else right[j])
            checks.append(Check(next(filter(None, outcomes)).check.name, outcomes))
        return checks

    @cached_property
    def output(self) -> Listing | None:
        """None unless both have run."""
        texts = [
            _chance_in(run).removed_from(run.report.output)
            for run in (self.left, self.right)
            if run.report and run.report.verdict is not Verdict.UNAVAILABLE
        ]
        if len(texts) < 2:
            return None
        return side_by_side(texts[0], texts[1], Pairer(), _LINES_OF_OUTPUT)


def _chance_in(run: Run) -> Chance:
    start = run.started_at or run.created_at
    # A simulated clock runs ahead of the real one.
    steps = run.report.trace if run.report else []
    waited = sum(step.seconds for step in steps if isinstance(step, WaitStep))
    sent = max((step.at or 0 for step in steps if isinstance(step, RequestStep)), default=0)
    ahead = timedelta(seconds=min(waited + sent, _MOST_SECONDS_AHEAD))
    return Chance(start, (run.finished_at or start) + ahead, ZoneInfo(run.timezone))


def _outcomes(run: Run) -> list[Outcome]:
    if not (run.report and run.is_graded):
        return []
    scores = {score.requirement: score for score in run.report.scorecard}
    return [Outcome(check, scores.get(check.name)) for check in run.report.checks]
