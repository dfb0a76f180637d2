from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.pages.comparison.runs import Comparison
from lessons.pages.http import Request, for_its_account, refuse, wants_json
from lessons.runs.models import Run, RunQuerySet

_PER_PAGE = 20
_NO_SUCH_RUN = "There is no such run. It has been removed, or it is another account's."


@require_safe
@never_cache
@for_its_account
def show(request: Request, id: UUID) -> HttpResponse:
    """Until `with` names a second run, it offers those that there are."""
    if not (run := _visible(request, id)):
        return _refuse(request, 404, _NO_SUCH_RUN)
    if "with" not in request.GET:
        return _choose(request, run)
    try:
        other_id = UUID(request.GET["with"].strip())
    except ValueError:
        return _refuse(request, 400, "What follows “with=” in this address is not a run's id.", run)
    if other_id == run.pk:
        return _refuse(request, 400, "This address names the same run twice.", run)
    if not (other := _visible(request, other_id)):
        return _refuse(request, 404, _NO_SUCH_RUN, run)
    return render(request, "comparing/page.html", {"comparison": Comparison(run, other)})


def others_of(run: Run) -> RunQuerySet:
    """Newest first. Whoever may see a run may see these."""
    assert run.workspace
    others = Run.objects.of(run.user_id, run.workspace).of_own_code().exclude(pk=run.pk)
    return others.defer("program", "report_json")


def _visible(request: Request, id: UUID) -> Run | None:
    run = Run.objects.filter(pk=id).first()
    return run if run and run.is_visible_to(request.user) else None


def _choose(request: Request, run: Run) -> HttpResponse:
    page = Paginator(others_of(run), _PER_PAGE).get_page(request.GET.get("page"))
    template = "comparing/choices.html" if request.htmx else "comparing/choosing.html"
    return render(request, template, {"run": run, "page": page})


def _refuse(request: Request, status: int, message: str, run: Run | None = None) -> HttpResponse:
    if request.htmx or wants_json(request):
        return refuse(request, status, message)
    context = {"message": message, "run": run}
    return render(request, "comparing/refused.html", context, status=status)
