"""How classes get on to the learner's pages, whose code may not import them."""

from collections.abc import Iterator
from datetime import datetime

from django import template
from django.db.models import Prefetch

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress, Run
from tutor.classes.models import Assignment, Classroom

register = template.Library()


@register.inclusion_tag("classes/panels.html", takes_context=True)
def class_panels(context: template.RequestContext) -> dict[str, object]:
    user = context.request.user
    if not user.is_authenticated:
        return {}
    passes = dict(user.progress.values_list("lesson", "first_passed_at"))
    assignments = Prefetch("assignments", Assignment.objects.select_related("lesson"))
    joined = [
        (classroom, list(_to_show(classroom, passes)))
        for classroom in user.classes.prefetch_related(assignments)
    ]
    return {"joined": joined, "taught": Classroom.objects.taught_by(user)}


def _to_show(
    classroom: Classroom, passes: dict[int, datetime | None]
) -> Iterator[tuple[Assignment, bool, bool]]:
    """Each assignment, whether it is passed, and whether it is late."""
    for assignment in classroom.assignments.all():
        passed_at = passes.get(assignment.lesson_id)
        if not assignment.is_withdrawn(passed_at):
            yield assignment, passed_at is not None, assignment.is_late(passed_at)


@register.simple_tag(takes_context=True)
def next_assigned(context: template.RequestContext) -> Lesson | None:
    """Of those not yet passed, the one that is due first."""
    if not (user := context.request.user).is_authenticated:
        return None
    passed = Progress.objects.filter(user=user, first_passed_at__isnull=False).values("lesson")
    assigned = Assignment.objects.filter(classroom__members=user, lesson__is_listed=True)
    first = assigned.exclude(lesson__in=passed).select_related("lesson").first()
    return first.lesson if first else None


@register.simple_tag(takes_context=True)
def zone_for(context: template.RequestContext, run: Run) -> str:
    """For an instructor, their class's. For anyone else, that of the learner's own clock."""
    user = context.request.user
    theirs = Classroom.objects.open_to(user).filter(members=run.user_id)
    classroom = theirs.first() if user.pk != run.user_id else None
    return classroom.timezone if classroom else run.timezone
