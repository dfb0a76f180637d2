from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from lessons.catalog.models import Lesson, Track
from lessons.pages.http import published_lesson, signed_in_user
from lessons.pages.outline import Outline
from lessons.runs import progress


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    return render(request, "course.html", {"outline": Outline(request.user)})


@login_required
def reset_lesson(request: HttpRequest, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    return _reset(request, lesson.title, [lesson], lesson.get_absolute_url())


@login_required
def reset_track(request: HttpRequest, slug: str) -> HttpResponse:
    track = get_object_or_404(Track, slug=slug)
    return _reset(request, track.title, list(track.lessons.listed()), "/")


def _reset(request: HttpRequest, title: str, lessons: list[Lesson], back: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "reset.html", {"title": title, "back": back})
    progress.reset(signed_in_user(request), lessons)
    messages.info(request, f"“{title}” is reset. Your earlier code is in each lesson's history.")
    return redirect(back)
