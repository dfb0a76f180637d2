from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from tutor.studio.status import RECENT_RUNS, Status


@require_safe
@permission_required("runs.view_worker", raise_exception=True)
def show(request: HttpRequest) -> HttpResponse:
    context = {"title": "Status", "status": Status(), "recent_runs": RECENT_RUNS}
    return render(request, "studio/status.html", admin.site.each_context(request) | context)
