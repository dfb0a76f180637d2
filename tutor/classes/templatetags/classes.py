"""How classes get on to the home page, whose code may not import them."""

from django import template

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress
from tutor.classes.grid import Grid
from tutor.classes.models import Assignment

register = template.Library()


@register.inclusion_tag("classes/panels.html", takes_context=True)
def class_panels(context: template.RequestContext) -> dict[str, object]:
    user = context.request.user
    if not user.is_authenticated:
        return {}
    joined = []
    for grid in map(Grid, user.classes.all()):
        [row] = grid.rows([user])
        assigned = [pair for pair in zip(grid.columns, row.cells, strict=True) if pair[0].pk]
        joined.append((grid.classroom, assigned))
    return {"joined": joined, "taught": user.classes_taught.all()}


@register.simple_tag(takes_context=True)
def next_assigned(context: template.RequestContext) -> Lesson | None:
    """Of those not yet passed, the one that is due first."""
    if not (user := context.request.user).is_authenticated:
        return None
    passed = Progress.objects.filter(user=user, first_passed_at__isnull=False).values("lesson")
    assigned = Assignment.objects.filter(classroom__members=user, lesson__is_listed=True)
    first = assigned.exclude(lesson__in=passed).select_related("lesson").first()
    return first.lesson if first else None
