from django import template

from lessons.catalog.models import Lesson
from lessons.pages.outline import Outline, Section

register = template.Library()


@register.simple_tag(takes_context=True)
def track_ended_by(
    context: template.RequestContext, lesson: Lesson, after: Lesson | None
) -> Section | None:
    """A lesson that has another of its track `after` it costs no query."""
    if after and after.track_id == lesson.track_id:
        return None
    return Outline(context.request.user).ending_with(lesson)
