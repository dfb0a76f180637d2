"""Where a learner stands in a lesson: passes, hints and the solution."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from lessons.catalog.models import Lesson
from lessons.extensions import registered
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.runs import drafts, failures
from lessons.runs.models import Draft, Progress, Run, RunQuerySet
from lessons.runs.pacing import lock_learner
from lessons.users import User, UserOrVisitor

ATTEMPTS_FOR_SOLUTION = 3
_RECENT_RUNS = 50


class SolutionClosed(Exception):
    """Says what would open it."""


def of(user: UserOrVisitor, lesson: Lesson) -> Progress:
    """Unsaved if the learner has not begun."""
    if not user.is_authenticated:
        return Progress(lesson=lesson)
    found = Progress.objects.filter(user=user, lesson=lesson).first()
    return found or Progress(user_id=user.pk, lesson=lesson)


def record(run: Run, report: Report) -> None:
    if run.lesson_id is None or run.is_trial or run.kind in Run.UNCOUNTED_KINDS:
        return
    if report.verdict is Verdict.UNAVAILABLE:
        return
    progress = _locked(run.user_id, run.lesson_id)
    if run.is_graded:
        _record_graded(progress, run, report)
    else:
        progress.talks += 1
    progress.save()


def _record_graded(progress: Progress, run: Run, report: Report) -> None:
    progress.graded_runs += 1
    if progress.first_passed_at is None:
        progress.attempts += 1
    if report.verdict is Verdict.PASSED:
        progress.passed_at = progress.passed_at or timezone.now()
        progress.first_passed_at = progress.first_passed_at or run.created_at
    else:
        failures.record(run, report)


def solution_is_withheld(user: User, progress: Progress) -> bool:
    has_passed = progress.first_passed_at is not None
    return not has_passed and any(withholds(user) for withholds in registered.solution_rules)


def may_see_solution(user: User, progress: Progress) -> bool:
    is_open = progress.is_solution_open and not solution_is_withheld(user, progress)
    return progress.passed_at is not None or is_open


@transaction.atomic
def open_hints(user: User, lesson: Lesson, count: int, step: int = 1) -> int:
    """Open up to `count` hints, but at most `step` further. Returns how many are open."""
    progress = _locked(user.pk, lesson.pk)
    progress.hints_open = max(progress.hints_open, min(count, progress.hints_open + step))
    progress.most_hints_open = max(progress.most_hints_open, progress.hints_open)
    progress.save()
    return progress.hints_open


@transaction.atomic
def open_solution(user: User, lesson: Lesson) -> None:
    progress = _locked(user.pk, lesson.pk)
    if solution_is_withheld(user, progress):
        raise SolutionClosed("In your class, the solution opens when you pass. The hints are free.")
    if not (progress.passed_at or progress.is_solution_open):
        missing = ATTEMPTS_FOR_SOLUTION - _real_attempts(progress, lesson)
        if missing > 0:
            raise SolutionClosed(
                f"The solution opens when you pass, or after {ATTEMPTS_FOR_SOLUTION} different "
                f"attempts of your own: {missing} to go. The hints are free."
            )
    progress.is_solution_open = progress.saw_solution = True
    progress.saw_solution_first |= progress.first_passed_at is None
    progress.save()


@transaction.atomic
def reset(user: User, lessons: Iterable[Lesson]) -> None:
    """Begin these lessons again. The code that was in the editor stays in the history."""
    lock_learner(user)
    for lesson in lessons:
        rows = {"user": user, "lesson": lesson}
        Progress.objects.filter(**rows).update(
            passed_at=None, hints_open=0, is_solution_open=False, reset_at=timezone.now()
        )
        if Draft.objects.filter(**rows).exists() or Run.objects.of(user, lesson).exists():
            drafts.replace(user, lesson, lesson.source.starter)


def runs_since_reset(progress: Progress) -> RunQuerySet:
    runs = Run.objects.filter(user=progress.user_id, lesson=progress.lesson_id).by_learners()
    return runs.filter(created_at__gt=progress.reset_at) if progress.reset_at else runs


def _real_attempts(progress: Progress, lesson: Lesson) -> int:
    graded = runs_since_reset(progress).graded().exclude(verdict__in=["", Verdict.UNAVAILABLE])
    tried = set(map(_substance, graded.values_list("program", flat=True)[:_RECENT_RUNS]))
    return len(tried - {(), _substance(lesson.source.starter)})


def _substance(program: Program) -> tuple[str, ...]:
    """Spacing, comments, empty files and the names of files make no new attempt."""
    texts = (
        "".join("".join(line.partition("#")[0].split()) for line in text.split("\n"))
        for text in program.values()
    )
    return tuple(sorted(filter(None, texts)))


def _locked(user_id: int, lesson_id: int) -> Progress:
    rows = Progress.objects.select_for_update()
    return rows.get_or_create(user_id=user_id, lesson_id=lesson_id)[0]
