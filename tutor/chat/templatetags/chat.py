"""How the chat gets on to the lesson page, whose code may not import the tutor."""

from django import template
from django.conf import settings

from lessons.catalog.models import Lesson
from tutor.accounts.allowance import allowance_of
from tutor.chat import markdown
from tutor.chat.models import Message

register = template.Library()
register.filter("reply_html", markdown.to_html)


@register.inclusion_tag("chat/panel.html", takes_context=True)
def chat_panel(context: template.RequestContext, lesson: Lesson) -> dict[str, object]:
    user = context.request.user
    panel = {"request": context.request, "lesson": lesson, "model": settings.TUTOR_MODEL}
    if not user.is_authenticated:
        return panel
    history = Message.latest(user.pk, lesson)
    return {**panel, "history": history, "allowance": allowance_of(user)}
