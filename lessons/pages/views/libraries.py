"""What the editor knows of the installed libraries. It is the same for everyone."""

import gzip

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from lessons.libraries import names, store

_FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable"}


@require_safe
def index(request: HttpRequest, version: str) -> HttpResponse:
    if version != store.version():  # The page was opened before an upgrade.
        return redirect("libraries", store.version())
    return JsonResponse(names.index(), headers=_FOR_GOOD)


@require_safe
def stubs(request: HttpRequest, version: str, library: str) -> HttpResponse:
    if version != store.version():
        return redirect("library", store.version(), library)
    try:
        gzipped = store.gzipped_stubs(settings.DATA_DIR / "libraries", library)
    except store.NoStubs:
        raise Http404 from None
    if gzipped is None:
        return HttpResponse(status=202, headers={"Retry-After": "1", "Cache-Control": "no-store"})
    headers = {**_FOR_GOOD, "Content-Type": "application/json", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(gzipped, headers={**headers, "Content-Encoding": "gzip"})
    return HttpResponse(gzip.decompress(gzipped), headers=headers)
