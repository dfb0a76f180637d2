from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from lessons.catalog.models import Lesson, Revision
from lessons.lab.values.differences import file_differences
from lessons.pages.http import signed_in_user
from lessons.runs.models import Worker
from tutor.studio import verifying
from tutor.studio.models import VerificationRun
from tutor.studio.views.tabs import render_run, render_tab


@require_safe
def show(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    revision = lesson.latest
    return render_tab(
        request,
        lesson,
        "verification",
        revision=revision,
        verification=verifying.Verification.of(revision),
        has_worker=Worker.objects.alive().exists(),
        changes=file_differences(lesson.published.files, revision.files)
        if lesson.published
        else {},
    )


@require_safe
def run(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    found = get_object_or_404(VerificationRun, revision__lesson=lesson, pk=id)
    back = reverse("admin:lesson_verification", args=[lesson.pk])
    return render_run(request, found.run, str(found), back)


@require_POST
def verify(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    verifying.verify(lesson.latest, signed_in_user(request))
    return redirect("admin:lesson_verification", lesson.pk)


@require_POST
def publish(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    publish_and_say(request, get_object_or_404(lesson.revisions, pk=id))
    return redirect("admin:lesson_verification", lesson.pk)


def publish_and_say(request: HttpRequest, revision: Revision) -> None:
    title = revision.source.manifest.title
    try:
        verifying.publish(revision)
    except verifying.NotVerified as refusal:
        messages.error(request, f"“{title}” was not published. {refusal}")
    else:
        hidden = "" if revision.lesson.is_listed else " Tick “listed” for learners to see it."
        messages.success(request, f"“{title}” is published.{hidden}")
