from collections.abc import Callable
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from lessons.catalog.models import Lesson
from lessons.extensions import LiveRefused
from lessons.lab.values.page import examples
from lessons.lab.values.program import Program
from lessons.lab.values.report import Verdict
from lessons.pages import visitors
from lessons.pages.forms import RunForm
from lessons.pages.http import (
    Request,
    for_its_account,
    published_lesson,
    refuse,
    refuse_form,
    refuse_too_fast,
    signed_in_user,
    wants_json,
)
from lessons.pages.outline import neighbours
from lessons.pages.setup import setup_of
from lessons.runs.models import Run, Worker, Workspace
from lessons.runs.pacing import TooFast
from lessons.runs.queue import QueueFull, give_up_if_abandoned, position_of
from lessons.runs.submitting import submit
from lessons.runs.watcher import watcher

HOLD_SECONDS = 19
# A page is answered sooner, so that it can say why the run is taking long.
PAGE_HOLD_SECONDS = 2


@require_POST
def create(request: Request, slug: str) -> HttpResponse:
    return create_for(request, published_lesson(slug))


@for_its_account
def create_for(request: Request, lesson: Lesson, *, is_trial: bool = False) -> HttpResponse:
    form = RunForm(request.POST)
    if not form.is_valid():
        return refuse_form(request, form)
    if not request.user.is_authenticated:
        return visitors.send_to_sign_up(request, lesson, form.cleaned_data["program"])
    shown = form.cleaned_data.pop("revision")
    return started(
        request,
        lambda: submit_form(request, lesson, is_trial, **form.cleaned_data),
        has_changed=bool(request.htmx and shown) and lesson.differs_from([shown]),
    )


def started(request: Request, start: Callable[[], Run], has_changed: bool = False) -> HttpResponse:
    try:
        run = start()
    except TooFast as too_fast:
        return refuse_too_fast(request, too_fast)
    except QueueFull as full:
        return refuse(request, 503, str(full))
    except LiveRefused as refused:
        return refuse(request, refused.status, str(refused))
    if request.htmx:
        response = render(request, "runs/result.html", {"run": run, "has_changed": has_changed})
    else:
        response = JsonResponse({"id": run.pk, "state": run.state})
    response.status_code = 202
    response["Location"] = run.get_absolute_url()
    return response


def submit_form(
    request: Request,
    workspace: Workspace,
    is_trial: bool,
    program: Program,
    timezone: str,
    message: str,
    live: bool,
    example: int | None,
) -> Run:
    if example is None:
        kind = Run.Kind.LIVE if live else Run.Kind.TALK if message else Run.Kind.GRADED
        return submit(
            signed_in_user(request), workspace, program, timezone, kind, message, is_trial
        )
    for shown in examples(workspace.source.page)[example : example + 1]:
        return submit(
            signed_in_user(request),
            workspace,
            Program.of(shown.code),
            timezone,
            Run.Kind.EXAMPLE,
            "",
            is_trial,
        )
    raise Http404


@require_safe
@never_cache
async def show(request: Request, id: UUID) -> HttpResponse:
    if await sync_to_async(_must_wait)(request, id):
        await watcher.wait_until_done(
            id, HOLD_SECONDS if wants_json(request) else PAGE_HOLD_SECONDS
        )
    return await sync_to_async(_respond)(request, id)


@require_safe
@never_cache
@for_its_account
def views(request: Request, id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, pk=id, state=Run.State.DONE)
    if not run.is_visible_to(request.user):
        raise Http404
    return render(request, "runs/views.html", {"run": run, "report": run.report})


def _must_wait(request: Request, id: UUID) -> bool:
    run = get_object_or_404(Run.objects.only("state", "user_id"), pk=id)
    if not run.is_visible_to(request.user):
        raise Http404
    return run.state != Run.State.DONE


def _respond(request: Request, id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, pk=id)
    give_up_if_abandoned(run)
    place = position_of(run) if run.state == Run.State.QUEUED else None
    if wants_json(request):
        report = run.report.model_dump(mode="json") if run.report else {"place": place}
        setup = {"setup": setup_of(run).as_json()} if run.project_id else {}
        about = {"id": run.pk, "state": run.state, "graded": run.is_graded, **setup}
        return JsonResponse({**about, **report})
    no_worker = run.state != Run.State.DONE and not Worker.objects.alive().exists()
    template = "runs/result.html" if request.htmx else "runs/page.html"
    context = {"run": run, "no_worker": no_worker, "place": place}
    if run.user_id != request.user.pk:
        context["by"] = run.user
    if run.is_graded and run.verdict == Verdict.PASSED and not run.is_trial and run.lesson_id:
        context["is_a_pass"] = True
        context["after"] = neighbours(run.lesson_id)[1]
    return render(request, template, context)
