"""What classes add to the course's page."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Prefetch
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress
from tutor.accounts.models import User
from tutor.classes.models import Assignment, Classroom


def class_panels(user: User) -> SafeString:
    passes = dict(user.progress.values_list("lesson", "first_passed_at"))
    assignments = Prefetch("assignments", Assignment.objects.select_related("lesson"))
    joined = [
        (classroom, list(_to_show(classroom, passes)))
        for classroom in user.classes.prefetch_related(assignments)
    ]
    context = {"joined": joined, "taught": Classroom.objects.taught_by(user)}
    return render_to_string("classes/panels.html", context)


def _to_show(
    classroom: Classroom, passes: dict[int, datetime | None]
) -> Iterator[tuple[Assignment, bool, bool]]:
    """Each assignment, whether it is passed, and whether it is late."""
    for assignment in classroom.assignments.all():
        passed_at = passes.get(assignment.lesson_id)
        if not assignment.is_withdrawn(passed_at):
            yield assignment, passed_at is not None, assignment.is_late(passed_at)


def next_assigned(user: User) -> Lesson | None:
    """Of those not yet passed, the one that is due first."""
    passed = Progress.objects.filter(user=user, first_passed_at__isnull=False).values("lesson")
    assigned = Assignment.objects.filter(classroom__members=user, lesson__is_listed=True)
    first = assigned.exclude(lesson__in=passed).select_related("lesson").first()
    return first.lesson if first else None
