from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from lessons.lab.grader import tidy
from lessons.pages.differences import differences
from lessons.pages.http import Request, learner, published_lesson
from lessons.runs import progress


@require_POST
def hints(request: Request, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    numbers = {str(number): number for number in range(len(lesson.source.manifest.hints) + 1)}
    count = numbers.get(request.POST.get("count", ""), min(1, len(numbers) - 1))
    if request.user.is_authenticated:
        count = progress.open_hints(request.user, lesson, count)
    context = {"lesson": lesson, "source": lesson.source, "hints_open": count, "just_opened": True}
    return render(request, "lesson/hints.html", context)


@require_POST
def solution(request: Request, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    try:
        progress.open_solution(learner(request), lesson)
    except progress.SolutionClosed as closed:
        return render(request, "lesson/solution.html", {"closed": closed}, status=409)
    lines = differences(tidy(request.POST.get("code", "")), lesson.source.solution)
    return render(request, "lesson/solution.html", {"lines": lines})
