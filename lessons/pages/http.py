"""What the site's views share."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django_htmx.middleware import HtmxDetails

from lessons.catalog.models import Lesson
from lessons.pages.forms import TOO_LARGE
from lessons.runs.pacing import TooFast


class Request(HttpRequest):
    htmx: HtmxDetails


def learner(request: HttpRequest) -> Any:
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user


def is_from_another_account(request: HttpRequest) -> bool:
    """A page says whom it was made for, in case someone else has signed in since."""
    return request.user.is_authenticated and request.POST.get("user", "") not in (
        "",
        str(request.user.pk),
    )


def refuse_another_account(request: Request) -> HttpResponse:
    return refuse(request, 409, "Another account has signed in since this page opened. Reload it.")


def published_lesson(slug: str) -> Lesson:
    return get_object_or_404(Lesson.objects.listed().named(slug).order_by())


def once_published_lesson(slug: str) -> Lesson:
    """For what must go on working after staff unpublish a lesson."""
    return get_object_or_404(Lesson.objects.ever_published().named(slug).order_by())


def wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"


def wants_a_page(request: Request) -> bool:
    return not request.htmx and "text/html" in request.headers.get("Accept", "")


def first_error(form: BaseForm) -> str:
    return str(next(iter(form.errors.values()))[0])


def refuse(request: Request, status: int, message: str) -> HttpResponse:
    if request.htmx:
        return HttpResponse(
            render_to_string("runs/refused.html", {"message": message}), status=status
        )
    return JsonResponse({"error": message}, status=status)


def refuse_form(request: Request, form: BaseForm) -> HttpResponse:
    return refuse(request, 413 if form.has_error("code", TOO_LARGE) else 400, first_error(form))


def refuse_too_fast(request: Request, too_fast: TooFast) -> HttpResponse:
    response = refuse(request, 429, str(too_fast))
    response["Retry-After"] = too_fast.wait_seconds
    return response
