from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from lessons.catalog import reference
from lessons.catalog.models import Lesson

_LONGEST_QUERY = 200
_ENTRIES_SHOWN = 3
_LESSONS_PER_PAGE = 10


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").split())[:_LONGEST_QUERY]
    if not query:
        return render(request, "search/page.html")
    results = reference.site_search().search(query)
    listed = Lesson.objects.listed().select_related("track").only("slug", "title", "track__title")
    lessons = listed.in_bulk(results.lessons, field_name="slug")
    rows = [(lessons[slug], found) for slug, found in results.lessons.items() if slug in lessons]
    context = {
        "query": query,
        "results": results,
        "entries": results.entries[:_ENTRIES_SHOWN],
        "page": Paginator(rows, _LESSONS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "search/page.html", context)
