"""The learner's own page, on the revision that staff are editing. It keeps no draft or pass."""

from copy import copy

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from lessons.catalog.models import Lesson
from lessons.pages.http import Request
from lessons.pages.views import help, runs
from lessons.pages.work import Work
from lessons.runs.models import Progress


@require_safe
def page(request: Request, lesson: Lesson) -> HttpResponse:
    lesson = _as_if_published(lesson)
    context = {
        "lesson": lesson,
        "source": lesson.source,
        "work": Work(lesson, Progress()),
        "live_model": settings.LIVE_MODEL,
        "hints_open": 0,
        "is_preview": True,
    }
    return render(request, "studio/preview.html", context)


@require_POST
def run(request: Request, lesson: Lesson) -> HttpResponse:
    return runs.create_for(request, _as_if_published(lesson), is_trial=True)


@require_POST
def hints(request: Request, lesson: Lesson) -> HttpResponse:
    source = lesson.latest.source
    return help.show_hints(request, source, help.hints_asked_for(request, source))


@require_POST
def solution(request: Request, lesson: Lesson) -> HttpResponse:
    return help.show_solution(request, lesson.latest.source)


def _as_if_published(lesson: Lesson) -> Lesson:
    """Never saved."""
    pretence = copy(lesson)
    pretence.published, pretence.title = lesson.latest, lesson.latest.source.manifest.title
    return pretence
