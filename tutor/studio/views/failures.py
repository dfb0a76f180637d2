from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from lessons.catalog.models import Lesson
from lessons.runs.models import Run
from tutor.studio import statistics
from tutor.studio.views.tabs import render_run, render_tab

_PER_PAGE = 25


@require_safe
@permission_required("catalog.view_lesson", raise_exception=True)
def course(request: HttpRequest) -> HttpResponse:
    counts = statistics.started_and_passed()
    rows = [
        (lesson, started, passed, statistics.percent(passed, started))
        for lesson in Lesson.objects.ever_published()
        for started, passed in [counts.get(lesson.pk, (0, 0))]
    ]
    context = {"title": "Where learners get stuck", "rows": rows}
    return render(request, "studio/course_stuck.html", admin.site.each_context(request) | context)


@require_safe
def lesson(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    page = Paginator(statistics.commonest_failures(lesson), _PER_PAGE).get_page(
        request.GET.get("page")
    )
    return render_tab(request, lesson, "stuck", charts=statistics.charts(lesson), page=page)


@require_safe
def example(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=get_object_or_404(lesson.failure_counts, pk=id).run_id)
    return render_run(request, run, "A learner", reverse("admin:lesson_stuck", args=[lesson.pk]))
