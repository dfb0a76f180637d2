"""WhiteNoise for ASGI. Its own middleware is synchronous, which would tie up a thread and an
event-loop hop for every request that we hold or stream."""

from collections.abc import Awaitable, Callable

from asgiref.sync import markcoroutinefunction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFilesMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    sync_capable = False
    async_capable = True

    def __init__(self, get_response: Callable[[HttpRequest], Awaitable[HttpResponseBase]]) -> None:
        super().__init__(get_response)
        markcoroutinefunction(self)

    async def __call__(self, request: HttpRequest) -> HttpResponseBase:
        find = self.find_file if self.autorefresh else self.files.get
        if (static_file := find(request.path_info)) is None:
            response: HttpResponseBase = await self.get_response(request)
            return response
        found = static_file.get_response(request.method, request.META)
        return HttpResponse(found.file or b"", status=found.status, headers=dict(found.headers))
