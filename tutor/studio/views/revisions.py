from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from lessons.catalog import publishing
from lessons.catalog.models import Lesson
from lessons.lab.values.differences import file_differences
from lessons.lab.values.source import shared_files
from lessons.pages.http import signed_in_user
from tutor.studio.views.tabs import render_tab

_PER_PAGE = 50


@require_safe
def index(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    revisions = lesson.revisions.defer("files").select_related("author")
    page = Paginator(revisions, _PER_PAGE).get_page(request.GET.get("page"))
    return render_tab(request, lesson, "revisions", page=page)


@require_safe
def show(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    revision = get_object_or_404(lesson.revisions, pk=id)
    before = lesson.published
    if revision.published_at:
        earlier = lesson.revisions.filter(published_at__lt=revision.published_at)
        before = earlier.order_by("-published_at").first()
    changes = file_differences(before.files if before else {}, revision.files)
    return render_tab(
        request, lesson, "revision", revision=revision, before=before, changes=changes
    )


@require_POST
def restore(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    revision = get_object_or_404(lesson.revisions, pk=id)
    publishing.restore(lesson, revision, signed_in_user(request))
    where = "published again" if revision.published_at else "back in the editor"
    aside = (
        f" {lesson.unpublished} is set aside, and can be restored." if lesson.unpublished else ""
    )
    messages.success(request, f"{revision} is {where}.{aside}")
    return redirect("admin:lesson_revisions", lesson.pk)


@require_POST
def discard(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    if publishing.set_aside(get_object_or_404(lesson.revisions, pk=id)):
        messages.success(request, "The editor is back at the published revision.")
    else:
        messages.error(
            request, "The lesson has changed since that page opened, so nothing was done."
        )
    return redirect("admin:lesson_revisions", lesson.pk)


def track_files(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    if request.method == "POST":
        publishing.follow_track(lesson, signed_in_user(request))
        return redirect("admin:lesson_verification", lesson.pk)
    changes = file_differences(lesson.latest.source.track_files, shared_files(lesson.track.files))
    return render_tab(request, lesson, "track_files", changes=changes)
