"""Selling PRO through Stripe."""

from datetime import UTC, datetime, timedelta

import stripe
from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from tutor.accounts.models import User

_PAID = ("active", "trialing")
_ENDED = ("canceled", "incomplete_expired")
# A renewal's event comes a little after the period ends.
_GRACE = timedelta(days=1)


def is_set_up() -> bool:
    return bool(settings.STRIPE_SECRET_KEY)


def next_page(user: User, *, wants_portal: bool) -> str:
    """The portal for anyone with a subscription, even an overdue one, so that nobody pays twice."""
    if _open_subscriptions(user) or (wants_portal and user.stripe_customer):
        return _portal_url(user)
    return _checkout_url(user)


def _checkout_url(user: User) -> str:
    if not user.stripe_customer:
        customer = _client().v1.customers.create({"email": user.email})
        User.objects.filter(pk=user.pk, stripe_customer="").update(stripe_customer=customer.id)
        user.refresh_from_db()
    session = _client().v1.checkout.sessions.create(
        {
            "mode": "subscription",
            "customer": user.stripe_customer,
            "line_items": [{"price": settings.STRIPE_PRICE_ID, "quantity": 1}],
            "success_url": f"{_account_page()}?paid",
            "cancel_url": _account_page(),
        }
    )
    return session.url or _account_page()


def _portal_url(user: User) -> str:
    sessions = _client().v1.billing_portal.sessions
    return sessions.create({"customer": user.stripe_customer, "return_url": _account_page()}).url


def receive(payload: bytes, signature: str) -> None:
    """Stripe repeats and reorders events, so an event only tells us whose state to fetch."""
    event = _client().construct_event(payload, signature, settings.STRIPE_WEBHOOK_SECRET)
    if customer := getattr(event.data.object, "customer", None):
        for user in User.objects.filter(stripe_customer=customer):
            refresh(user)


def refresh(user: User) -> None:
    asked_at = timezone.now()
    ends = [
        datetime.fromtimestamp(item.current_period_end, UTC) + _GRACE
        for subscription in _subscriptions(user)
        if subscription.status in _PAID
        for item in subscription["items"].data
    ]
    # Of two answers in flight, the one asked for later wins.
    not_newer = Q(stripe_checked_at__isnull=True) | Q(stripe_checked_at__lte=asked_at)
    User.objects.filter(not_newer, pk=user.pk).update(
        paid_until=max(ends, default=None), stripe_checked_at=asked_at
    )


def cancel_subscriptions(user: User) -> None:
    for subscription in _open_subscriptions(user):
        _client().v1.subscriptions.cancel(subscription.id)


def _open_subscriptions(user: User) -> list[stripe.Subscription]:
    return [each for each in _subscriptions(user) if each.status not in _ENDED]


def _subscriptions(user: User) -> list[stripe.Subscription]:
    if not (is_set_up() and user.stripe_customer):
        return []
    return _client().v1.subscriptions.list({"customer": user.stripe_customer, "limit": 100}).data


def _account_page() -> str:
    return f"{settings.SITE_URL}{reverse('usage')}"


def _client() -> stripe.StripeClient:
    return stripe.StripeClient(
        settings.STRIPE_SECRET_KEY, base_addresses={"api": settings.STRIPE_API_BASE}
    )
