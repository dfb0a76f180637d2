"""Letting in a whole class that arrives in the same second, from one address."""

import os
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps

from allauth.account import views
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def _few_at_a_time(view: View) -> View:
    """allauth counts attempts under a lock for each address, and refuses whoever waits a second for
    it. Among a hundred threads that are hashing passwords, half would. So they queue here."""
    turns = threading.BoundedSemaphore(max(4, os.cpu_count() or 1))

    @wraps(view)
    def queued(request: HttpRequest) -> HttpResponse:
        with turns if request.method == "POST" else nullcontext():
            return view(request)

    return queued


sign_in = _few_at_a_time(views.login)


@_few_at_a_time
def sign_up(request: HttpRequest) -> HttpResponse:
    view: View = views.signup
    try:
        return view(request)
    except IntegrityError:
        return view(request)  # The same form arrived twice at once. Now it finds the account.
