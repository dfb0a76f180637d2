from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import CharField, Value
from django.db.models.functions import Cast
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from lessons.pages.comparing import compare
from lessons.pages.http import Request, for_its_account, signed_in_user, workspace_at
from lessons.pages.views.comparison import others_of
from lessons.runs.models import Project, Run, Snapshot, within

_PER_PAGE = 20


@require_safe
@never_cache
@for_its_account
def show(request: Request, **address: Any) -> HttpResponse:
    workspace = workspace_at(request, **address)
    if not request.user.is_authenticated:  # Theirs is in their browser, and the page adds it.
        return render(request, "lesson/history.html")
    runs = Run.objects.of(request.user, workspace).of_own_code().order_by()
    kept = Snapshot.objects.filter(user=request.user, **within(workspace))
    snapshots = kept.annotate(kind=Value("kept"), verdict=Value(""))
    columns = ("key", "created_at", "kind", "verdict")
    one, other = (
        rows.annotate(key=Cast("id", CharField())).values(*columns) for rows in (runs, snapshots)
    )
    entries = one.union(other, all=True).order_by("-created_at")
    page = Paginator(entries, _PER_PAGE).get_page(request.GET.get("page"))
    shown = [{**e, "key": e["key"] if e["kind"] == "kept" else UUID(e["key"])} for e in page]
    is_a_project = isinstance(workspace, Project)
    context = {"workspace": workspace, "is_a_project": is_a_project, "page": page, "entries": shown}
    return render(request, "lesson/history.html", context)


@require_POST
@for_its_account
def compare_run(request: Request, id: UUID, **address: Any) -> HttpResponse:
    run = get_object_or_404(Run, user=signed_in_user(request), pk=id)
    others = others_of(run)
    before = others.filter(created_at__lt=run.created_at).first()
    return _compare(request, run, before=before, has_others=bool(before) or others.exists())


@require_POST
@for_its_account
def compare_snapshot(request: Request, id: int, **address: Any) -> HttpResponse:
    return _compare(request, get_object_or_404(Snapshot, user=signed_in_user(request), pk=id))


def _compare(request: Request, entry: Run | Snapshot, **context: object) -> HttpResponse:
    return compare(request, entry.program, "lesson/comparison.html", entry=entry, **context)
