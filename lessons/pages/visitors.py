"""A visitor who presses Run signs up, and comes back to the code that they typed."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRedirect

from lessons.catalog.models import Lesson
from lessons.pages.http import Request

_KEY = "brought-code"


def send_to_sign_up(request: Request, lesson: Lesson, code: str) -> HttpResponse:
    request.session[_KEY] = {lesson.slug: code}
    messages.info(request, "Sign up to run your program. Your code will be there when you return.")
    response = redirect_to_login(lesson.get_absolute_url(), login_url="account_signup")
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def code_brought_back(request: HttpRequest, lesson: Lesson) -> str | None:
    if not request.user.is_authenticated or lesson.slug not in request.session.get(_KEY, {}):
        return None
    code: str = request.session.pop(_KEY)[lesson.slug]
    return code
