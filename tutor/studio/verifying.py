"""Verifying a revision before it is published. Its programs queue like any learner's."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, prefetch_related_objects

from lessons.catalog import publishing
from lessons.catalog.models import Lesson, Revision
from lessons.catalog.verification import expectations
from lessons.lab.values.program import Program
from lessons.lab.values.report import Verdict
from lessons.lab.worker.grader import new_seed
from lessons.runs.models import Run
from lessons.runs.tasks import wake_a_worker
from tutor.accounts.models import User
from tutor.studio.models import VerificationRun

# Of programs that passed, and again of programs that did not.
SAMPLE_SIZE = 10
_RECENT_RUNS = 300


class NotVerified(Exception):
    """Says why a revision cannot be published."""


@dataclass(frozen=True)
class Result:
    verification_run: VerificationRun
    fault: str


@dataclass(frozen=True)
class Verification:
    results: list[Result]
    regraded: list[VerificationRun]

    @classmethod
    def of(cls, revision: Revision) -> "Verification":
        prefetch([revision])
        runs = list(revision.verification_runs.all())
        expected = expectations(revision.source)
        by_name = {each.program_name: each for each in runs}
        results = [
            Result(found, expectation.fault(found.run.report) if found.run.report else "")
            for expectation in expected
            if (found := by_name.get(expectation.name))
        ]
        is_whole = len(results) == len(expected)
        return cls(results, [each for each in runs if each.regrades]) if is_whole else cls([], [])

    @property
    def waiting(self) -> int:
        runs = [*(result.verification_run for result in self.results), *self.regraded]
        return sum(each.run.state != Run.State.DONE for each in runs)

    @property
    def faults(self) -> list[Result]:
        return [result for result in self.results if result.fault]

    @property
    def changed_verdicts(self) -> list[VerificationRun]:
        return [
            each
            for each in self.regraded
            if each.regrades and each.run.verdict not in ("", each.regrades.verdict)
        ]

    @property
    def obstacle(self) -> str:
        """Empty if the revision is verified."""
        if not self.results:
            return "It has not been verified."
        if self.waiting:
            return "Its verification has not finished."
        if self.faults:
            return f"Its verification failed at {self.faults[0].verification_run}."
        return ""


def prefetch(revisions: list[Revision]) -> None:
    """Reads their verification runs in one query."""
    runs = VerificationRun.objects.select_related("run", "regrades")
    light = runs.defer("regrades__program", "regrades__report_json")
    prefetch_related_objects(revisions, Prefetch("verification_runs", light))


@transaction.atomic
def verify(revision: Revision, author: User) -> None:
    Revision.objects.select_for_update().only("pk").get(pk=revision.pk)
    VerificationRun.objects.filter(revision__lesson=revision.lesson_id).delete()

    def trial(**fields: Any) -> Run:
        return Run.objects.create(
            user=author, lesson_id=revision.lesson_id, revision=revision, is_trial=True, **fields
        )

    for expectation in expectations(revision.source):
        kind = Run.Kind.GRADED if expectation.is_graded else Run.Kind.EXAMPLE
        run = trial(program=expectation.program, kind=kind, seed=new_seed())
        revision.verification_runs.create(run=run, program_name=expectation.name)
    for old in _sample(revision.lesson_id):
        run = trial(program=old.program, seed=old.seed, timezone=old.timezone)
        revision.verification_runs.create(run=run, regrades=old)
    transaction.on_commit(wake_a_worker)


@transaction.atomic
def publish(revision: Revision) -> None:
    lesson = Lesson.objects.select_for_update(of=["self"]).get(pk=revision.lesson_id)
    if lesson.published_id == revision.pk:
        return
    if lesson.unpublished_id != revision.pk:
        raise NotVerified("The lesson has been edited since this page opened.")
    if obstacle := Verification.of(revision).obstacle:
        raise NotVerified(obstacle)
    publishing.publish(lesson, revision)


def _sample(lesson_id: int) -> list[Run]:
    """Recent programs, no two alike, that passed and that did not."""
    graded = Run.objects.filter(lesson=lesson_id).by_learners().graded()
    recent = graded.only("program", "seed", "timezone", "verdict")[:_RECENT_RUNS]
    programs: dict[Program, Run] = {}
    for run in recent:
        if run.verdict not in ("", Verdict.UNAVAILABLE):
            programs.setdefault(run.program, run)
    passed = [run for run in programs.values() if run.verdict == Verdict.PASSED]
    others = [run for run in programs.values() if run.verdict != Verdict.PASSED]
    return passed[:SAMPLE_SIZE] + others[:SAMPLE_SIZE]
