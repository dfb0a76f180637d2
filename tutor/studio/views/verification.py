from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from lessons.catalog.models import Lesson, Revision
from lessons.pages.differences import file_differences
from lessons.runs.models import Worker
from tutor.studio import proving
from tutor.studio.models import Proof
from tutor.studio.views.tabs import render_run, render_tab


@require_safe
def show(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    revision = lesson.latest
    return render_tab(
        request,
        lesson,
        "verification",
        revision=revision,
        verification=proving.Verification.of(revision),
        has_worker=Worker.objects.alive().exists(),
        changes=file_differences(lesson.published.files, revision.files)
        if lesson.published
        else {},
    )


@require_safe
def proof(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    proof = get_object_or_404(Proof, revision__lesson=lesson, pk=id)
    back = reverse("admin:lesson_verification", args=[lesson.pk])
    return render_run(request, proof.run, str(proof), back)


@require_POST
def verify(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    proving.verify(lesson.latest, request.user)
    return redirect("admin:lesson_verification", lesson.pk)


@require_POST
def publish(request: HttpRequest, lesson: Lesson, id: int) -> HttpResponse:
    publish_and_say(request, get_object_or_404(lesson.revisions, pk=id))
    return redirect("admin:lesson_verification", lesson.pk)


def publish_and_say(request: HttpRequest, revision: Revision) -> None:
    title = revision.source.manifest.title
    try:
        proving.publish(revision)
    except proving.NotProved as refusal:
        messages.error(request, f"“{title}” was not published. {refusal}")
    else:
        hidden = "" if revision.lesson.is_listed else " Tick “listed” for learners to see it."
        messages.success(request, f"“{title}” is published.{hidden}")
