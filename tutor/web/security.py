import re
import secrets
from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase
from django.views.debug import SafeExceptionReporterFilter

Handler = Callable[[HttpRequest], HttpResponseBase]

# The nonce is for the editor, which builds its stylesheet as it starts. No script gets one.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; "
    "img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "form-action 'self' https:"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        nonce = request.META["STYLE_NONCE"] = secrets.token_urlsafe(16)
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY.format(nonce=nonce))
        return response

    return middleware


def refuse_nul_in_addresses(get_response: Handler) -> Handler:
    """Admin puts parts of an address straight into queries, and PostgreSQL cannot take a NUL."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "%00" in request.get_full_path():
            raise BadRequest("The address holds a NUL.")
        return get_response(request)

    return middleware


class HideSecrets(SafeExceptionReporterFilter):
    """Django's debug page would show the password in a URL, such as Redis's."""

    hidden_settings = re.compile(
        f"{SafeExceptionReporterFilter.hidden_settings.pattern}|_URL|LOCATION", re.IGNORECASE
    )
