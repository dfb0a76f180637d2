from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from lessons.lab.values.program import Program
from lessons.lab.values.report import Verdict
from lessons.pages import download
from lessons.pages.forms import ProgramForm
from lessons.pages.http import (
    Request,
    is_for_someone_else,
    refuse,
    refuse_account,
    refuse_form,
    wants_a_page,
    workspace_at,
)
from lessons.pages.work import Work
from lessons.runs.models import Run, RunQuerySet, Workspace


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def archive(request: Request, **address: Any) -> HttpResponse:
    """A page sends the program that it shows, and for a lesson needs no account. A link gets the
    saved draft."""
    if "project" in address and is_for_someone_else(request):
        return refuse_account(request, 401)
    workspace = workspace_at(request, **address)
    if request.method == "POST":
        if not (form := ProgramForm(request.POST)).is_valid():
            return refuse_form(request, form)
        program = form.cleaned_data["program"]
    elif request.user.is_authenticated:
        program = Work.of(request.user, workspace).program
    else:
        # By way of the lesson, because a download would leave them on the sign-in page.
        return redirect_to_login(f"{workspace.get_absolute_url()}#download")
    try:
        runs = _own_runs(request, workspace)
        zipped = download.project(workspace, program, _results(runs), _scored(runs, program))
    except download.NoDatabase as error:
        if not wants_a_page(request):
            return refuse(request, 503, str(error))
        messages.error(request, str(error))
        return redirect(workspace)
    disposition = content_disposition_header(True, f"{download.folder_of(workspace)}.zip") or ""
    return HttpResponse(zipped, "application/zip", headers={"Content-Disposition": disposition})


def _own_runs(request: Request, workspace: Workspace) -> RunQuerySet:
    if not request.user.is_authenticated or is_for_someone_else(request):
        return Run.objects.none()
    return Run.objects.of(request.user, workspace).of_own_code()


def _scored(runs: RunQuerySet, program: Program) -> Run | None:
    judged = runs.graded().filter(verdict__in=[Verdict.PASSED, Verdict.FAILED])
    return judged.filter(program=program).first()


def _results(runs: RunQuerySet) -> dict[str, str]:
    # A live run of the whole program has real figures, so its files are as welcome.
    passed = runs.filter(message="", verdict=Verdict.PASSED).exclude(kind=Run.Kind.WHAT_IF).first()
    return passed.report.files if passed and passed.report else {}
