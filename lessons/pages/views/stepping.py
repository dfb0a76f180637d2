from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from lessons.pages import stepping
from lessons.pages.http import Request, for_its_account, refuse
from lessons.pages.views.runs import HOLD_SECONDS, started
from lessons.runs.models import Run, RunQuerySet
from lessons.runs.queue import give_up_if_abandoned
from lessons.runs.replies import replies_of
from lessons.runs.submitting import submit_again
from lessons.runs.watcher import watcher


@require_POST
@for_its_account
def create(request: Request, id: UUID) -> HttpResponse:
    run = get_object_or_404(_own_runs(request).exclude(kind=Run.Kind.STEPS), pk=id)
    if run.state != Run.State.DONE:
        return refuse(request, 409, "This run has not ended. Step through it once it has.")
    return started(request, lambda: submit_again(run, Run.Kind.STEPS, replies_of(run)))


@require_safe
@never_cache
async def timeline(request: Request, id: UUID) -> HttpResponse:
    if await sync_to_async(_must_wait)(request, id):
        await watcher.wait_until_done(id, HOLD_SECONDS)
    return await sync_to_async(_respond)(request, id)


def _own_runs(request: Request) -> RunQuerySet:
    return Run.objects.filter(user=request.user.pk or 0)


def _must_wait(request: Request, id: UUID) -> bool:
    return _own_runs(request).filter(pk=id).exclude(state=Run.State.DONE).exists()


@for_its_account
def _respond(request: Request, id: UUID) -> HttpResponse:
    run = get_object_or_404(_own_runs(request), pk=id, kind=Run.Kind.STEPS)
    give_up_if_abandoned(run)
    if not run.report:
        return JsonResponse({"state": run.state})
    original = run.original.report if run.original else None
    return JsonResponse({"state": run.state, **stepping.as_json(run.report, run.program, original)})
