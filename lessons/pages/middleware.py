from collections.abc import Callable

from django.conf import settings
from django.http import HttpResponseBase

from lessons.lab.grader import too_large_message
from lessons.pages.http import Request, refuse

Handler = Callable[[Request], HttpResponseBase]


def refuse_huge_programs(get_response: Handler) -> Handler:
    """Django answers a huge form with a bare 400, from inside the CSRF check. Say why instead."""

    def middleware(request: Request) -> HttpResponseBase:
        length = request.headers.get("Content-Length", "")
        is_huge = length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_huge and request.path.endswith("/runs/"):
            return refuse(request, 413, too_large_message(settings.SANDBOX.limits))
        return get_response(request)

    return middleware
