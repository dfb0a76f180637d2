"""Which of a customer's subscriptions are to this site. A Stripe account may sell other things."""

import stripe
from django.conf import settings

from tutor.accounts.billing.client import is_missing
from tutor.accounts.models import StripePrice


def current() -> str:
    """It is remembered, so that its subscribers keep PRO when the setting changes."""
    return remember(settings.STRIPE_PRICE_ID)


def remember(price: str) -> str:
    return StripePrice.objects.get_or_create(price=price)[0].price


def is_ours(api: stripe.StripeClient, price: stripe.Price) -> bool:
    if price.id == current() or StripePrice.objects.filter(price=price.id).exists():
        return True
    # The portal can move a subscriber to another price of the product, such as a yearly one.
    return any(_product_of(api, known) == price.product for known in StripePrice.objects.all())


def _product_of(api: stripe.StripeClient, known: StripePrice) -> str:
    if not known.product:
        try:
            known.product = str(api.v1.prices.retrieve(known.price).product)
        except stripe.InvalidRequestError as error:
            if not is_missing(error):  # A test price is missing under live keys.
                raise
        known.save()
    return known.product
