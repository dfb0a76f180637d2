"""Sending a learner to Stripe's pages, so that nobody pays twice."""

from contextlib import suppress

import stripe
from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from tutor.accounts.billing import prices, subscriptions
from tutor.accounts.billing.client import NoSuchCustomer, calling, is_set_up
from tutor.accounts.models import User


def next_page(user: User, *, wants_portal: bool) -> str:
    """The portal for anyone with a subscription, even an overdue one, and otherwise Checkout."""
    if user.stripe_customer and subscriptions.refresh(user):
        return _portal(user)
    if wants_portal:
        return _portal(user) if user.subscription_status else _account_page()
    if user.stripe_customer:
        with suppress(NoSuchCustomer):
            return _checkout(user)
    _make_customer(user)
    return _checkout(user)


def stop_charging(user: User) -> None:
    if not (is_set_up() and user.stripe_customer):
        return
    with suppress(NoSuchCustomer), calling(user.stripe_customer) as api:
        _expire(api, subscriptions.open_checkouts(api, user))
        for subscription in subscriptions.refresh(user):
            api.v1.subscriptions.cancel(subscription.id)


def _make_customer(user: User) -> None:
    with calling() as api:
        customer = api.v1.customers.create({"email": user.email})
    # Of two tabs that each made one, the first wins.
    User.objects.filter(pk=user.pk, stripe_customer=user.stripe_customer).update(
        stripe_customer=customer.id,
        former_stripe_customer=user.stripe_customer,
        stripe_email=user.email,
    )
    user.refresh_from_db()


def _checkout(user: User) -> str:
    User.objects.filter(pk=user.pk).update(stripe_due_at=timezone.now() + subscriptions.SOON)
    with calling(user.stripe_customer, "Stripe Checkout") as api:
        made = api.v1.checkout.sessions.create(
            {
                "mode": "subscription",
                "customer": user.stripe_customer,
                "line_items": [{"price": prices.current(), "quantity": 1}],
                "success_url": f"{_account_page()}?paid",
                "cancel_url": _account_page(),
            }
        )
        # Made first and listed after, so that two tabs at once agree on which is the newest.
        newest, *older = subscriptions.open_checkouts(api, user) or [made]
        _expire(api, older)
        if subscriptions.refresh(user):  # Another tab paid meanwhile.
            _expire(api, [newest])
            return _account_page()
    return newest.url or _account_page()


def _expire(api: stripe.StripeClient, sessions: list[stripe.checkout.Session]) -> None:
    for session in sessions:
        with suppress(stripe.InvalidRequestError):  # It has just been paid, or expired.
            api.v1.checkout.sessions.expire(session.id)


def _portal(user: User) -> str:
    with calling(part="Stripe's portal") as api:
        return api.v1.billing_portal.sessions.create(
            {"customer": user.stripe_customer, "return_url": f"{_account_page()}?managed"}
        ).url


def _account_page() -> str:
    return f"{settings.SITE_URL}{reverse('usage')}"
