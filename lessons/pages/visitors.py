"""A visitor who presses Run signs up, and comes back to the code that they typed."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRedirect

from lessons.catalog.models import Lesson
from lessons.pages.http import Request
from lessons.runs import drafts

_KEY = "brought-code"


def send_to_sign_up(request: Request, lesson: Lesson, code: str) -> HttpResponse:
    # Someone who signs in with the starter untouched wants their own draft back.
    if code and code != lesson.source.starter:
        request.session[_KEY] = {str(lesson.pk): code}
    messages.info(request, "Sign up to run your program. Your code will be there when you return.")
    response = redirect_to_login(lesson.get_absolute_url(), login_url="account_signup")
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def take_back_code(request: HttpRequest, lesson: Lesson) -> None:
    if request.user.is_authenticated and str(lesson.pk) in request.session.get(_KEY, {}):
        drafts.replace(request.user, lesson, request.session.pop(_KEY)[str(lesson.pk)])
