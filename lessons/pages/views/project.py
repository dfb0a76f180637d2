"""A project's workbench. Its drafts, history and download are served as a lesson's are."""

from uuid import UUID

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from lessons.pages.forms import RunForm
from lessons.pages.http import (
    Request,
    for_its_account,
    own_project,
    page_of_a_project,
    refuse_form,
    signed_in_user,
)
from lessons.pages.setup import SetupForm, choices_for, setup_of
from lessons.pages.views import runs
from lessons.pages.work import Work
from lessons.runs import projects
from lessons.runs.models import Project, Run
from lessons.runs.replies import replies_of
from lessons.runs.submitting import submit, submit_again


@require_safe
@never_cache
@gzip_page
@page_of_a_project
def show(request: Request, theirs: Project) -> HttpResponse:
    work, setup = Work.of(request.user, theirs), setup_of(theirs)
    context = {
        "project": theirs,
        "source": theirs.source,
        "work": work,
        "run": work.run_to_show(request.user, request.GET.get("run")),
        "live_model": settings.LIVE_MODEL,
        "setup": setup,
        "choices": choices_for(setup),
    }
    return render(request, "playground/project.html", context)


@require_POST
@for_its_account
def set_up(request: Request, project: UUID) -> HttpResponse:
    theirs = own_project(request, project)
    if not (form := SetupForm(request.POST, theirs)).is_valid():
        return refuse_form(request, form)
    form.apply()
    projects.set_up(theirs)
    if not request.htmx:
        return JsonResponse(setup_of(theirs).as_json())
    context = {"setup": setup_of(theirs), "source": theirs.source}
    return render(request, "playground/world.html", context)


@require_POST
@for_its_account
def run(request: Request, project: UUID) -> HttpResponse:
    """With the world and the fault that the page shows, whatever another tab has chosen since."""
    theirs = own_project(request, project)
    form, setup = RunForm(request.POST), SetupForm(request.POST, theirs)
    for each in (form, setup):
        if not each.is_valid():
            return refuse_form(request, each)
    setup.apply()
    del form.cleaned_data["revision"]
    return runs.started(
        request, lambda: runs.submit_form(request, theirs, False, **form.cleaned_data)
    )


@require_POST
@for_its_account
def repeat(request: Request, project: UUID, id: UUID) -> HttpResponse:
    """The same program, message, world, fault and seed, against the practice model."""
    theirs = own_project(request, project)
    old = get_object_or_404(theirs.runs, pk=id)
    if old.kind == Run.Kind.WHAT_IF:
        return runs.started(request, lambda: submit_again(old, old.kind, replies_of(old)))
    theirs.world_id, theirs.faults = old.revision_id, old.faults
    user, kind = signed_in_user(request), Run.Kind.TALK if old.message else Run.Kind.PLAY
    return runs.started(
        request,
        lambda: submit(user, theirs, old.program, old.timezone, kind, old.message, seed=old.seed),
    )
