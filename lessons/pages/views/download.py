from asgiref.sync import sync_to_async
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.catalog.models import Lesson
from lessons.lab.report import Verdict
from lessons.pages import download
from lessons.pages.http import Request, published_lesson
from lessons.pages.work import Work
from lessons.runs.connections import release_connection
from lessons.runs.models import Run
from lessons.runs.pacing import TooFast
from lessons.runs.queue import QueueFull
from lessons.runs.submitting import submit
from lessons.runs.watcher import watcher

_WAIT_SECONDS = 15


@require_safe
@never_cache
@login_required
async def project(request: Request, slug: str) -> HttpResponse:
    lesson = await sync_to_async(published_lesson)(slug)
    try:
        shop_run = await sync_to_async(_make_shop)(request, lesson)
    except (TooFast, QueueFull) as refused:
        return await sync_to_async(_not_now)(request, lesson, str(refused))
    if shop_run:
        await watcher.wait_until_done(shop_run.pk, _WAIT_SECONDS)
    return await sync_to_async(_respond)(request, lesson, shop_run)


def _make_shop(request: Request, lesson: Lesson) -> Run | None:
    if not lesson.source.shop_sql:
        return None
    run = submit(request.user, lesson, download.PRINT_SHOP, kind=Run.Kind.EXAMPLE)
    release_connection()
    return run


def _respond(request: Request, lesson: Lesson, shop_run: Run | None) -> HttpResponse:
    shop = None
    if shop_run:
        report = Run.objects.get(pk=shop_run.pk).report
        if not report or report.verdict is not Verdict.PASSED:
            return _not_now(request, lesson, "No worker could make the project's shop.db just now.")
        shop = download.shop_from(report.output)
    # A live run of the whole program has real figures, so its files are as welcome.
    whole = Run.objects.of(request.user, lesson).of_own_code().filter(message="")
    passed = whole.filter(verdict=Verdict.PASSED).first()
    results = passed.report.files if passed and passed.report else {}
    archive = download.project(lesson, Work.of(request.user, lesson).code, shop, results)
    disposition = content_disposition_header(True, f"{lesson.slug}.zip") or ""
    return HttpResponse(archive, "application/zip", headers={"Content-Disposition": disposition})


def _not_now(request: Request, lesson: Lesson, reason: str) -> HttpResponse:
    messages.error(request, f"The download failed. {reason}")
    return redirect(lesson)
