"""Verifying a revision before it is published. Its programs queue like any learner's."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, prefetch_related_objects

from lessons.catalog import publishing
from lessons.catalog.models import Lesson, Revision
from lessons.catalog.verification import claims
from lessons.lab.values.report import Verdict
from lessons.lab.worker.grader import new_seed
from lessons.runs.models import Run
from lessons.runs.tasks import wake_a_worker
from tutor.studio.models import Proof

# Of programs that passed, and again of programs that did not.
SAMPLE_SIZE = 10
_RECENT_RUNS = 300


class NotProved(Exception):
    """Says why a revision cannot be published."""


@dataclass(frozen=True)
class Result:
    proof: Proof
    fault: str


@dataclass(frozen=True)
class Verification:
    results: list[Result]
    regraded: list[Proof]

    @classmethod
    def of(cls, revision: Revision) -> "Verification":
        prefetch([revision])
        proofs = list(revision.proofs.all())
        claimed = claims(revision.source)
        by_name = {proof.claim: proof for proof in proofs}
        results = [
            Result(proof, claim.fault(proof.run.report) if proof.run.report else "")
            for claim in claimed
            if (proof := by_name.get(claim.name))
        ]
        is_whole = len(results) == len(claimed)
        return (
            cls(results, [proof for proof in proofs if proof.regrades]) if is_whole else cls([], [])
        )

    @property
    def waiting(self) -> int:
        proofs = [*(result.proof for result in self.results), *self.regraded]
        return sum(proof.run.state != Run.State.DONE for proof in proofs)

    @property
    def faults(self) -> list[Result]:
        return [result for result in self.results if result.fault]

    @property
    def changed_verdicts(self) -> list[Proof]:
        return [
            p for p in self.regraded if p.regrades and p.run.verdict not in ("", p.regrades.verdict)
        ]

    @property
    def obstacle(self) -> str:
        """Empty if the revision is proved."""
        if not self.results:
            return "It has not been verified."
        if self.waiting:
            return "Its verification has not finished."
        if self.faults:
            return f"Its verification failed at {self.faults[0].proof}."
        return ""


def prefetch(revisions: list[Revision]) -> None:
    """Reads their proofs in one query."""
    proofs = Proof.objects.select_related("run", "regrades")
    light = proofs.defer("regrades__code", "regrades__report_json")
    prefetch_related_objects(revisions, Prefetch("proofs", light))


@transaction.atomic
def verify(revision: Revision, author: Any) -> None:
    Revision.objects.select_for_update().only("pk").get(pk=revision.pk)
    Proof.objects.filter(revision__lesson=revision.lesson_id).delete()

    def trial(**fields: Any) -> Run:
        return Run.objects.create(
            user=author, lesson_id=revision.lesson_id, revision=revision, is_trial=True, **fields
        )

    for claim in claims(revision.source):
        kind = Run.Kind.GRADED if claim.is_graded else Run.Kind.EXAMPLE
        run = trial(code=claim.code, kind=kind, seed=new_seed())
        revision.proofs.create(run=run, claim=claim.name)
    for old in _sample(revision.lesson_id):
        run = trial(code=old.code, seed=old.seed, timezone=old.timezone)
        revision.proofs.create(run=run, regrades=old)
    transaction.on_commit(wake_a_worker)


@transaction.atomic
def publish(revision: Revision) -> None:
    lesson = Lesson.objects.select_for_update(of=["self"]).get(pk=revision.lesson_id)
    if lesson.published_id == revision.pk:
        return
    if lesson.unpublished_id != revision.pk:
        raise NotProved("The lesson has been edited since this page opened.")
    if obstacle := Verification.of(revision).obstacle:
        raise NotProved(obstacle)
    publishing.publish(lesson, revision)


def _sample(lesson_id: int) -> list[Run]:
    """Recent programs, no two alike, that passed and that did not."""
    graded = Run.objects.filter(lesson=lesson_id).by_learners().graded()
    recent = graded.only("code", "seed", "timezone", "verdict")[:_RECENT_RUNS]
    programs: dict[str, Run] = {}
    for run in recent:
        if run.verdict not in ("", Verdict.UNAVAILABLE):
            programs.setdefault(run.code, run)
    passed = [run for run in programs.values() if run.verdict == Verdict.PASSED]
    others = [run for run in programs.values() if run.verdict != Verdict.PASSED]
    return passed[:SAMPLE_SIZE] + others[:SAMPLE_SIZE]
