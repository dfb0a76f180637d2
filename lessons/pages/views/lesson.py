from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lessons.catalog.models import Lesson
from lessons.pages import visitors
from lessons.pages.http import once_published_lesson
from lessons.pages.outline import neighbours
from lessons.pages.work import Work
from lessons.runs.models import Run

_PER_PAGE = 50


@require_safe
@never_cache
@gzip_page
def show(request: HttpRequest, slug: str) -> HttpResponse:
    lesson = once_published_lesson(slug)
    if lesson.slug != slug:
        return redirect(lesson)
    is_visitor, hints = not request.user.is_authenticated, visitors.hints_open(request, lesson)
    brought = None if is_visitor else visitors.bring_in(request, lesson)
    work = Work.of(request.user, lesson)
    if not lesson.is_listed:
        return _withdrawn(request, lesson, work)
    before, after = neighbours(lesson.pk)
    context = {
        "lesson": lesson,
        "source": lesson.source,
        "before": before,
        "after": after,
        "work": work,
        "run": work.run_to_show(request.user, request.GET.get("run")),
        "live_model": settings.LIVE_MODEL,
        "hints_open": hints if is_visitor else work.progress.hints_open,
        "brought": brought,
    }
    response = render(request, "lesson/page.html", context)
    if hints and not is_visitor:
        visitors.remember_hints(response, lesson, 0)
    return response


def _withdrawn(request: HttpRequest, lesson: Lesson, work: Work) -> HttpResponse:
    user = request.user
    runs = Run.objects.of(user, lesson) if user.is_authenticated else Run.objects.none()
    listed = runs.graded().only("created_at", "verdict", "timezone")
    page = Paginator(listed, _PER_PAGE).get_page(request.GET.get("page"))
    context = {"lesson": lesson, "work": work, "page": page}
    return render(request, "lesson/withdrawn.html", context)
