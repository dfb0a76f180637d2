from typing import Any

from django.http import HttpRequest, HttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFilesMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponse:
        """Whole, because under ASGI Django warns each time that a file is streamed."""
        found = static_file.get_response(request.method, request.META)
        return HttpResponse(found.file or b"", status=found.status, headers=dict(found.headers))
