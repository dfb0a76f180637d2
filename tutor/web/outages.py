"""What people see while the database or Redis is away, or the disk is full."""

import logging

import redis
from django.db import InterfaceError, OperationalError
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from lessons.pages.http import Request, refuse, wants_a_page
from lessons.runs.connections import first_line

logger = logging.getLogger(__name__)

_OUTAGES = (OperationalError, InterfaceError, redis.ConnectionError, redis.TimeoutError)
_MESSAGE = "The site cannot reach its storage just now. Saved work is safe. Try again in a moment."


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if not isinstance(error, _OUTAGES):
            return None
        logger.error("A request failed: %s", first_line(error))
        if request.htmx:
            # With no body to swap in, the page keeps what it has, and a waiting run asks again.
            response = HttpResponse(status=503)
        elif wants_a_page(request):
            response = HttpResponse(render_to_string("503.html", {"message": _MESSAGE}), status=503)
        else:
            response = refuse(request, 503, _MESSAGE)
        response["Retry-After"] = 5
        return response
