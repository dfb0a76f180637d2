"""Keeping what we know of each subscription true. Stripe is asked, and never merely believed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import stripe
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from tutor.accounts import faults
from tutor.accounts.billing import prices
from tutor.accounts.billing.client import NoSuchCustomer, StripeFailed, calling
from tutor.accounts.models import User

_PAID = ("active", "trialing")
_ENDED = ("canceled", "incomplete_expired")
# A renewal is paid a little after the period ends.
_GRACE = timedelta(days=1)
# How long until Stripe is asked again.
SOON, _AFTER_A_FAILURE, _ROUTINE = timedelta(minutes=1), timedelta(minutes=10), timedelta(hours=6)
_WEBHOOK = "Stripe's webhook"


class BadEvent(Exception):
    pass


def receive(payload: bytes, signature: str) -> None:
    """Stripe repeats and reorders events, so an event only tells us whose state to fetch."""
    try:
        event = stripe.Webhook.construct_event(payload, signature, settings.STRIPE_WEBHOOK_SECRET)
    except (stripe.SignatureVerificationError, ValueError) as error:
        if re.match(r"t=\d+,.*v1=[0-9a-f]{64}", signature):
            advice = "If Stripe sent it, check STRIPE_WEBHOOK_SECRET and this machine's clock."
            faults.report(_WEBHOOK, f"An event's signature did not match. {advice}")
        raise BadEvent from error
    faults.clear(_WEBHOOK)
    if customer := getattr(event.data.object, "customer", None):
        for user in User.objects.filter(stripe_customer=customer):
            refresh(user)


def refresh_those_due() -> None:
    """Covers events that never came, and tells Stripe of changed addresses."""
    due = User.objects.filter(stripe_due_at__lte=timezone.now())
    for user in due.order_by("stripe_due_at")[:100]:
        if due.filter(pk=user.pk).update(stripe_due_at=timezone.now() + _AFTER_A_FAILURE):
            with suppress(StripeFailed):
                refresh(user)


def refresh(user: User) -> list[stripe.Subscription]:
    """Returns those of its subscriptions to this site that have not ended."""
    asked_at = timezone.now()
    try:
        ours, wait = _fetch(user)
    except NoSuchCustomer:
        if _goes_back_to_former_customer(user):
            return refresh(user)
        if user.is_paying:
            advice = "Unless you have just moved to live keys, check STRIPE_SECRET_KEY."
            faults.report("Stripe", f"It does not know a customer who was paying. {advice}")
        ours, wait = [], _ROUTINE  # The customer comes back if the keys were a mistake.
    # Of two answers in flight, the one asked for later wins.
    not_newer = Q(stripe_checked_at__isnull=True) | Q(stripe_checked_at__lte=asked_at)
    User.objects.filter(not_newer, pk=user.pk, email=user.email).update(
        stripe_checked_at=asked_at, stripe_due_at=wait and asked_at + wait, **_state(ours)
    )
    user.refresh_from_db()
    return [each for each in ours if each.status not in _ENDED]


def _fetch(user: User) -> tuple[list[stripe.Subscription], timedelta | None]:
    """Its subscriptions to this site, and how long until they are worth asking for again."""
    with calling(user.stripe_customer) as api:
        # Checkouts first, so that one paid at this very moment is seen as one or the other.
        checkouts = open_checkouts(api, user)
        ours = _subscriptions(api, user)
        if user.stripe_email != user.email:
            api.v1.customers.update(user.stripe_customer, {"email": user.email})
            User.objects.filter(pk=user.pk).update(stripe_email=user.email)
    if checkouts:
        return ours, max(SOON, (timezone.now() - _moment(checkouts[0].created)) / 4)
    return ours, None if all(each.status in _ENDED for each in ours) else _ROUTINE


def _goes_back_to_former_customer(user: User) -> bool:
    if not (former := user.former_stripe_customer):
        return False
    try:
        with calling(former) as api:
            if getattr(api.v1.customers.retrieve(former), "deleted", False):
                return False
    except NoSuchCustomer:
        return False
    User.objects.filter(pk=user.pk).update(stripe_customer=former, former_stripe_customer="")
    user.refresh_from_db()
    return True


def open_checkouts(api: stripe.StripeClient, user: User) -> list[stripe.checkout.Session]:
    """The newest first."""
    sessions = api.v1.checkout.sessions.list({"customer": user.stripe_customer, "status": "open"})
    return list(sessions.auto_paging_iter())


def _subscriptions(api: stripe.StripeClient, user: User) -> list[stripe.Subscription]:
    pages = api.v1.subscriptions.list({"customer": user.stripe_customer, "status": "all"})
    found = list(pages.auto_paging_iter())
    paid = [each for each in found if each.status in _PAID]
    if user.paid_until and not user.stripe_email and len(paid) == 1:
        # Release 0.1 kept no list of its prices, and this is the one that it gave PRO for.
        prices.remember(paid[0]["items"].data[0].price.id)
    return [
        each
        for each in found
        if each.status != "incomplete_expired"
        and any(prices.is_ours(api, item.price) for item in each["items"].data)
    ]


def _state(ours: list[stripe.Subscription]) -> dict[str, object]:
    if not ours:
        return {"subscription_status": "", "subscription_ends_at": None, "paid_until": None}
    best = max(ours, key=lambda s: (s.status in _PAID, s.status not in _ENDED, _period_end(s)))
    period_end = _period_end(best)
    # The portal sets one or the other, by the subscription's billing mode.
    ends_at = period_end if best.cancel_at_period_end else None
    ends_at = _moment(best.cancel_at) if best.cancel_at else ends_at
    paid_until = min(filter(None, [period_end + _GRACE, ends_at]))
    return {
        "subscription_status": best.status,
        "subscription_ends_at": ends_at,
        "paid_until": paid_until if best.status in _PAID else None,
    }


def _period_end(subscription: stripe.Subscription) -> datetime:
    return _moment(max(item.current_period_end for item in subscription["items"].data))


def _moment(timestamp: int) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)
