"""What a lesson's pages in admin share."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lessons.catalog.models import Lesson
from lessons.runs.models import Run


def render_tab(request: HttpRequest, lesson: Lesson, tab: str, **context: object) -> HttpResponse:
    shared = {"title": lesson.title, "lesson": lesson, "tab": tab, "opts": Lesson._meta}
    return render(
        request, f"studio/{tab}.html", {**admin.site.each_context(request), **shared, **context}
    )


def render_run(request: HttpRequest, run: Run, by: str, back: str) -> HttpResponse:
    """It names no account, because authors may not see those."""
    return render(request, "runs/page.html", {"run": run, "by": by, "back": back})
