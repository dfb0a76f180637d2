from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lessons.pages import visitors
from lessons.pages.http import once_published_lesson
from lessons.pages.outline import Outline
from lessons.pages.work import Work
from lessons.runs.models import Run

_RUNS_SHOWN = 50


@require_safe
@never_cache
@gzip_page
def show(request: HttpRequest, slug: str) -> HttpResponse:
    lesson = once_published_lesson(slug)
    if lesson.slug != slug:
        return redirect(lesson)
    visitors.take_back_code(request, lesson)
    work = Work.of(request.user, lesson)
    if not lesson.is_listed:
        runs = Run.objects.of(request.user.pk, lesson).graded().only("created_at", "verdict")
        context: dict[str, object] = {"lesson": lesson, "work": work, "runs": runs[:_RUNS_SHOWN]}
        return render(request, "lesson/withdrawn.html", context)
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
