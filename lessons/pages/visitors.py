"""What a visitor does before they sign in, and how it joins their account."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRedirect

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.pages.hints import count_in
from lessons.pages.http import Request, signed_in_user
from lessons.runs import drafts, progress

_PROGRAM = "brought-code"
_HINTS = "hints"
_HINTS_AGE = timedelta(days=30)


def send_to_sign_up(request: Request, lesson: Lesson, program: Program) -> HttpResponse:
    # Someone who signs in with the starter untouched wants their own draft back.
    if not program.is_blank and program != lesson.source.starter:
        request.session[_PROGRAM] = {str(lesson.pk): dict(program)}
    messages.info(request, "Sign up to run your program. Your code will be there when you return.")
    response = redirect_to_login(lesson.get_absolute_url(), login_url="account_signup")
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def hints_open(request: HttpRequest, lesson: Lesson) -> int:
    return count_in(request.COOKIES.get(_HINTS, ""), lesson.source, default=0)


def remember_hints(response: HttpResponse, lesson: Lesson, count: int) -> None:
    """0 forgets them."""
    age = _HINTS_AGE if count else 0
    response.set_cookie(_HINTS, str(count), age, path=lesson.get_absolute_url(), samesite="Lax")


def bring_in(request: HttpRequest, lesson: Lesson) -> Program | None:
    """Gives the account what was done before signing in. Returns the program, if the account has
    a draft of its own and the learner must choose."""
    if count := hints_open(request, lesson):
        progress.open_hints(signed_in_user(request), lesson, count, step=count)
    if str(lesson.pk) not in request.session.get(_PROGRAM, {}):
        return None
    kept = request.session.pop(_PROGRAM)[str(lesson.pk)]
    program = Program.of(kept) if isinstance(kept, str) else Program(kept)  # 0.1 kept its code.
    return None if drafts.offer(signed_in_user(request), lesson, program) else program
