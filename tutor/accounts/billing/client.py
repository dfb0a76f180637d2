"""Reaching Stripe, and saying what went wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from django.conf import settings

from lessons.runs.connections import release_connection
from tutor.accounts import faults

_RETRIES = 2
_TIMEOUT_SECONDS = 10


class StripeFailed(Exception):
    """Its text is for the operator."""


class NoSuchCustomer(StripeFailed):
    """Deleted in Stripe, or made with other keys, such as test ones."""


def is_set_up() -> bool:
    return bool(settings.STRIPE_SECRET_KEY)


@contextmanager
def calling(customer: str = "", part: str = "Stripe") -> Iterator[stripe.StripeClient]:
    """A fault stays on Status until the same part of Stripe next works."""
    release_connection()
    try:
        # The package gives each POST an idempotency key, so a retry makes nothing twice.
        yield stripe.StripeClient(
            settings.STRIPE_SECRET_KEY,
            base_addresses={"api": settings.STRIPE_API_BASE},
            max_network_retries=_RETRIES,
            http_client=stripe.RequestsClient(timeout=_TIMEOUT_SECONDS),
        )
    except stripe.StripeError as error:
        if customer and is_missing(error) and customer in str(error):
            raise NoSuchCustomer from error
        is_the_parts = isinstance(error, stripe.InvalidRequestError)
        faults.report(part if is_the_parts else "Stripe", advice := _advice(error))
        raise StripeFailed(advice) from error
    for each in {part, "Stripe"}:
        faults.clear(each)


def is_missing(error: stripe.StripeError) -> bool:
    return error.code == "resource_missing"


def _advice(error: stripe.StripeError) -> str:
    if isinstance(error, stripe.AuthenticationError | stripe.PermissionError):
        return "It refused the key. Check STRIPE_SECRET_KEY."
    if isinstance(error, stripe.InvalidRequestError):
        if "price" in (error.param or ""):
            return "It does not know the price. Check STRIPE_PRICE_ID: test and live prices differ."
        return f"It refused a request. Its log of {error.request_id or 'requests'} says why."
    return f"It did not answer properly ({type(error).__name__})."
