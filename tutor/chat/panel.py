"""The chat, on the lesson's page."""

from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from lessons.catalog.models import Lesson
from tutor.accounts.allowance import allowance_of
from tutor.chat.models import Message


def chat_panel(request: HttpRequest, lesson: Lesson) -> SafeString:
    context = {"request": request, "lesson": lesson, "model": settings.TUTOR_MODEL}
    if (user := request.user).is_authenticated:
        context |= {"history": Message.latest(user.pk, lesson), "allowance": allowance_of(user)}
    return render_to_string("chat/panel.html", context)
