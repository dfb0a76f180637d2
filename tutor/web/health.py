from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.runs.models import Worker


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """200 once the site can take a run."""
    try:
        fault = "" if Worker.objects.ready().exists() else "no worker is ready"
    except DatabaseError:
        fault = "the database does not answer"
    return HttpResponse(
        f"{fault or 'ok'}\n", status=503 if fault else 200, content_type="text/plain"
    )
