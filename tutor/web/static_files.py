from typing import Any

from django.http import HttpRequest, HttpResponse
from whitenoise.compress import Compressor
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.storage import CompressedManifestStaticFilesStorage


class StaticFilesStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    def create_compressor(self, **options: Any) -> Any:
        """Where Brotli happens to be installed, it would add ten seconds to every start."""
        return Compressor(use_brotli=False, **options)


class StaticFilesMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponse:
        """Whole, because under ASGI Django warns each time that a file is streamed."""
        found = static_file.get_response(request.method, request.META)
        return HttpResponse(found.file or b"", status=found.status, headers=dict(found.headers))
