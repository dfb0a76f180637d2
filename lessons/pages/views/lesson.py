from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.pages import visitors
from lessons.pages.http import published_lesson
from lessons.pages.outline import Outline
from lessons.runs.models import Run


@require_safe
@never_cache
def show(request: HttpRequest, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    outline = Outline(request.user)
    before, after = outline.neighbours(lesson)
    run = Run.objects.of(request.user, lesson).first() if request.user.is_authenticated else None
    brought = visitors.code_brought_back(request, lesson)
    context = {
        "lesson": lesson,
        "source": lesson.source,
        "before": before,
        "after": after,
        "is_passed": outline.is_passed(lesson),
        "run": run,
        "code": brought or (run.code if run else lesson.source.starter),
        "code_was_brought": bool(brought),
    }
    return render(request, "lesson/page.html", context)
