from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lessons.catalog import reference

_MATCHES_SHOWN = 20


@require_safe
@gzip_page
def show(request: HttpRequest) -> HttpResponse:
    index, query = reference.index(), request.GET.get("q", "").strip()[:200]
    rows = [
        {"entry": entry, "letter": entry.letter, "lesson_title": index.title_of(entry.lesson)}
        for entry in (index.look_up(query)[:_MATCHES_SHOWN] if query else index.glossary.entries)
    ]
    return render(request, "glossary/page.html", {"rows": rows, "query": query})
