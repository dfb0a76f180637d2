from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from lessons.catalog import arranging
from lessons.catalog.models import Lesson, Track


@require_POST
def move(request: HttpRequest, row: Track | Lesson) -> HttpResponse:
    arranging.move(row, -1 if "up" in request.POST else 1)
    query = QueryDict(urlsplit(request.headers.get("Referer", "")).query)  # The list's filters.
    return redirect(reverse(f"admin:catalog_{row._meta.model_name}_changelist", query=query))
