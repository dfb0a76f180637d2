from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from tutor.once.models import SentForm

View = Callable[..., Any]

# Tells the next page's script which form was saved, so that it can drop its copy of that one.
_COOKIE = "sent"


def once(view: View) -> View:
    """The second arrival waits for the first, and is sent where that one was. A view has acted if
    it redirects. A form without `{% once %}` is passed through."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        token = request.POST.get("once", "")
        if not (token.isascii() and token.isalnum()):
            return view(request, *args, **kwargs)
        with transaction.atomic():
            sent, is_first = SentForm.objects.get_or_create(key=_key(request))
            if is_first:
                response = view(request, *args, **kwargs)
            else:
                messages.info(request, "That form arrived twice, and was acted on once.")
                response = HttpResponseRedirect(sent.location)
            if isinstance(response, HttpResponseRedirect):
                sent.location = response.url
                sent.save()
                response.set_cookie(_COOKIE, token[:64], max_age=60, samesite="Lax")
            else:
                sent.delete()
        return response

    return guarded


def _key(request: HttpRequest) -> str:
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    sending = repr((request.user.pk, request.path, fields))
    return salted_hmac(__name__, sending, algorithm="sha256").hexdigest()
