from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lessons.pages import visitors
from lessons.pages.http import published_lesson
from lessons.pages.outline import Outline
from lessons.pages.work import Work


@require_safe
@never_cache
@gzip_page
def show(request: HttpRequest, slug: str) -> HttpResponse:
    lesson = published_lesson(slug)
    visitors.take_back_code(request, lesson)
    work = Work.of(request.user, lesson)
    before, after = Outline(request.user).neighbours(lesson)
    context = {
        "lesson": lesson,
        "source": lesson.source,
        "before": before,
        "after": after,
        "work": work,
        "run": work.run,
        "live_model": settings.LIVE_MODEL,
        "hints_open": work.progress.hints_open,
    }
    return render(request, "lesson/page.html", context)
