from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from lessons.lab.values.source import LessonSource
from lessons.pages import visitors
from lessons.pages.comparing import compare
from lessons.pages.hints import count_in
from lessons.pages.http import Request, for_its_account, published_lesson, signed_in_user
from lessons.runs import progress


@require_POST
@for_its_account
def hints(request: Request, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    count = hints_asked_for(request, lesson.source)
    if request.user.is_authenticated:
        return show_hints(request, lesson.source, progress.open_hints(request.user, lesson, count))
    count = max(count, visitors.hints_open(request, lesson))
    response = show_hints(request, lesson.source, count)
    visitors.remember_hints(response, lesson, count)
    return response


def hints_asked_for(request: Request, source: LessonSource) -> int:
    return count_in(request.POST.get("count", ""), source, default=1)


def show_hints(request: Request, source: LessonSource, count: int) -> HttpResponse:
    context = {"source": source, "hints_open": count, "just_opened": True}
    return render(request, "lesson/hints.html", context)


@require_POST
@for_its_account
def solution(request: Request, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    try:
        progress.open_solution(signed_in_user(request), lesson)
    except progress.SolutionClosed as closed:
        return render(request, "lesson/solution.html", {"closed": closed}, status=409)
    return show_solution(request, lesson.source)


def show_solution(request: Request, source: LessonSource) -> HttpResponse:
    return compare(request, source.solution, "lesson/solution.html")
