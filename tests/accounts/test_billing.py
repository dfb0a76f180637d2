"""The real `stripe` package against a local stand-in for Stripe."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.support.site import PASSWORD, Site
from tests.support.stripe import DAY, LOST, Stripe
from tests.support.waiting import eventually
from tutor.accounts.billing.subscriptions import refresh_those_due
from tutor.accounts.models import StripePrice, User

PORTAL = "https://stripe.example/portal"
EVERY_TRY = [500] * 3


@pytest.fixture
def stripe(settings, monkeypatch):
    monkeypatch.setattr("stripe.HTTPClient.INITIAL_DELAY", 0.01)
    with Stripe() as stripe:
        for name, value in stripe.settings.items():
            setattr(settings, name, value)
        yield stripe


@pytest.fixture
def deliver(client, stripe):
    def post(subscription, **options):
        body, headers = stripe.event(subscription, **options)
        path = "/account/stripe-webhook/"
        return client.post(path, body, "application/json", headers=headers).status_code

    return post


@pytest.fixture
def subscription(client, learner, stripe, deliver):
    subscription = stripe.pay(upgrade(client))
    assert deliver(subscription) == 200
    return subscription


@pytest.fixture
def status_page(client, make_user):
    staff = type(client)()
    staff.force_login(make_user("owner", is_staff=True, is_superuser=True))
    return lambda: staff.get("/admin/status/").text


def upgrade(client):
    return client.post("/account/billing/")["Location"]


def plan(client):
    return client.get("/account/usage/", headers={"Accept": "application/json"}).json()["plan"]


def page(client):
    return client.get("/account/usage/").text


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_upgrading_goes_through_checkout_and_managing_through_the_portal(
    client, learner, stripe, deliver
):
    url = upgrade(client)
    assert stripe.all("customer")[0]["email"] == learner.email
    assert plan(client) == "free"
    assert "Manage" not in page(client)
    assert client.post("/account/billing/", {"portal": ""})["Location"].endswith("/account/usage/")

    deliver(stripe.pay(url))
    assert plan(client) == "pro"
    assert "Manage" in page(client)
    assert upgrade(client) == PORTAL


def test_of_two_checkout_tabs_only_the_newer_can_be_paid(client, learner, stripe):
    tabs = [upgrade(client), upgrade(client)]
    assert [bool(stripe.pay(url)) for url in tabs] == [False, True]
    assert len(stripe.all("customer")) == 1


@pytest.mark.parametrize("requests_before", range(7))
def test_a_tab_that_pays_while_another_is_opening_leaves_one_subscription(
    client, learner, stripe, requests_before
):
    first = upgrade(client)
    stripe.failures = [*[None] * requests_before, lambda: stripe.pay(first)]
    upgrade(client)
    assert not stripe.failures
    for session in stripe.all("checkout.session"):
        stripe.pay(session["url"])
    assert len(stripe.all("subscription")) == 1


def test_the_return_from_checkout_gives_pro_with_no_event(client, learner, stripe):
    stripe.pay(upgrade(client))
    back = stripe.all("checkout.session")[0]["success_url"]
    assert "PRO has begun" in client.get(back).text


def test_the_periodic_pass_finds_a_payment_a_renewal_and_an_end_with_no_event(
    client, learner, stripe
):
    url = upgrade(client)
    with later(minutes=2):
        refresh_those_due()
    subscription = stripe.pay(url)
    with later(minutes=4):
        refresh_those_due()
    assert learner.current_plan.slug == "pro"

    stripe.set_item(subscription, "price_pro", days=60)
    with later(days=32):
        assert learner.current_plan.slug == "free"
        refresh_those_due()
        assert learner.current_plan.slug == "pro"
    subscription["status"] = "canceled"
    with later(days=33):
        refresh_those_due()
        assert learner.current_plan.slug == "free"
    assert User.objects.get().stripe_due_at is None


def test_on_a_real_site_a_double_click_and_a_lost_event_end_in_one_pro_subscription(tmp_path):
    with Stripe() as stripe, Site(tmp_path, **stripe.settings) as site:
        learner = site.learner()
        with ThreadPoolExecutor(4) as pool:
            clicks = list(pool.map(lambda _: learner.post("/account/billing/"), range(4)))
        for url in {click.headers["Location"] for click in clicks}:
            stripe.pay(url)
        assert len(stripe.all("subscription")) == 1
        site.shell("User.objects.update(stripe_due_at='2001-01-01T00:00Z')")
        eventually(lambda: learner.usage()["plan"] == "pro")


def test_repeated_and_reordered_events_end_in_the_true_state(client, subscription, deliver):
    for late in ("active", "incomplete", "active", "incomplete"):
        deliver({**subscription, "status": late})
        assert plan(client) == "pro"
    subscription["status"] = "canceled"
    for late in ("canceled", "active", "active"):
        deliver({**subscription, "status": late})
        assert plan(client) == "free"


def test_a_wrong_webhook_secret_changes_nothing_and_is_shown_until_it_is_mended(
    client, learner, stripe, deliver, status_page, caplog
):
    subscription = stripe.pay(upgrade(client))
    assert client.post("/account/stripe-webhook/", "{}", "application/json").status_code == 400
    assert "STRIPE_WEBHOOK_SECRET" not in status_page()
    assert deliver(subscription, secret="whsec_another") == 400
    assert plan(client) == "free"
    assert "STRIPE_WEBHOOK_SECRET" in status_page()
    assert "STRIPE_WEBHOOK_SECRET" in caplog.text
    deliver(subscription)
    assert "STRIPE_WEBHOOK_SECRET" not in status_page()


@pytest.mark.parametrize("name", ["STRIPE_SECRET_KEY", "STRIPE_PRICE_ID"])
def test_a_wrong_key_or_price_is_named_and_never_quoted(
    client, learner, stripe, settings, status_page, caplog, name
):
    setattr(settings, name, "sk_wrong_hunter2")
    assert "nothing changed" in client.post("/account/billing/", follow=True).text
    with later(minutes=2):
        refresh_those_due()
    assert name in status_page()
    assert "hunter2" not in status_page() + caplog.text


def test_after_a_move_to_live_keys_a_learner_can_upgrade(client, subscription, stripe, settings):
    settings.STRIPE_SECRET_KEY = "sk_live_hunter2"
    url = upgrade(client)
    assert plan(client) == "free"
    assert stripe.pay(url)["id"] in stripe.modes["sk_live_hunter2"]
    client.get("/account/usage/?paid")
    assert plan(client) == "pro"


def test_after_a_move_to_live_keys_an_account_can_be_deleted(
    client, learner, subscription, settings
):
    settings.STRIPE_SECRET_KEY = "sk_live_hunter2"
    client.post("/account/delete/", {"email": learner.email})
    assert not User.objects.exists()


@pytest.mark.parametrize("presses_upgrade", [False, True])
def test_a_day_with_the_wrong_keys_is_reported_and_loses_no_subscriber(
    client, learner, subscription, settings, status_page, presses_upgrade
):
    settings.STRIPE_SECRET_KEY = "sk_live_hunter2"
    with later(days=1):
        refresh_those_due()
        assert "a customer who was paying" in status_page()
        if presses_upgrade:
            upgrade(client)
    settings.STRIPE_SECRET_KEY = "sk_test_hunter2"
    with later(days=2):
        refresh_those_due()
    assert (plan(client), upgrade(client)) == ("pro", PORTAL)


def test_a_subscriber_from_0_1_keeps_pro_on_a_price_of_that_time(
    client, subscription, deliver, settings
):
    StripePrice.objects.all().delete()
    User.objects.update(stripe_email="")
    settings.STRIPE_PRICE_ID = "price_2027"
    for _ in range(2):
        deliver(subscription)
        assert plan(client) == "pro"


def test_subscriptions_to_other_things_give_nothing_and_are_left_alone(
    client, learner, stripe, deliver
):
    upgrade(client)
    mugs = stripe.subscribe(stripe.all("customer")[0]["id"], "price_mugs")
    deliver(mugs)
    assert plan(client) == "free"

    ours = stripe.pay(upgrade(client))
    for _ in range(12):  # More than a page.
        deliver(stripe.subscribe(mugs["customer"], "price_mugs"))
    assert plan(client) == "pro"
    client.post("/account/delete/", {"email": learner.email})
    assert (ours["status"], mugs["status"]) == ("canceled", "active")


def test_a_subscriber_keeps_pro_when_the_price_changes(client, subscription, deliver, settings):
    settings.STRIPE_PRICE_ID = "price_2027"
    deliver(subscription)
    assert plan(client) == "pro"


@pytest.mark.parametrize(("price", "then"), [("price_yearly", "pro"), ("price_mugs", "free")])
def test_a_change_of_plan_in_the_portal(client, subscription, stripe, deliver, price, then):
    stripe.set_item(subscription, price, days=365)
    deliver(subscription)
    assert plan(client) == then


@pytest.mark.parametrize("billing_mode", ["classic", "flexible"])
def test_after_cancelling_the_end_is_shown_and_kept_to(
    client, learner, subscription, stripe, billing_mode
):
    upgrade(client)
    end = subscription["items"]["data"][0]["current_period_end"]
    subscription |= (
        {"cancel_at_period_end": True} if billing_mode == "classic" else {"cancel_at": end}
    )
    back = client.get(stripe.all("billing_portal.session")[0]["return_url"])
    assert f"PRO ends on {timezone.now() + timedelta(days=30):%-d %B %Y}" in back.text
    with time_machine.travel(end + DAY / 24):
        assert learner.current_plan.slug == "free"


@pytest.mark.parametrize("status", ["past_due", "unpaid"])
def test_a_failed_renewal_is_explained_and_leads_to_the_portal(
    client, subscription, deliver, status
):
    subscription["status"] = status
    deliver(subscription)
    assert plan(client) == "free"
    assert "payment did not go through" in page(client)
    assert upgrade(client) == PORTAL

    subscription["status"] = "active"
    deliver(subscription)
    assert plan(client) == "pro"


def test_a_changed_address_reaches_stripe_even_after_an_outage(
    client, learner, subscription, stripe
):
    learner.refresh_from_db()
    learner.set_password(PASSWORD)
    learner.save()
    client.force_login(learner)
    client.post("/accounts/email/", {"email": "new@example.com", "password": PASSWORD})
    stripe.failures = EVERY_TRY.copy()
    refresh_those_due()
    assert stripe.all("customer")[0]["email"] == "learner@example.com"
    with later(minutes=11):
        refresh_those_due()
    assert stripe.all("customer")[0]["email"] == "new@example.com"


def test_a_failed_request_is_retried_and_makes_nothing_twice(client, learner, stripe):
    stripe.failures = [503, LOST, None, LOST]
    assert stripe.pay(upgrade(client))
    assert (len(stripe.all("customer")), len(stripe.all("checkout.session"))) == (1, 1)


def test_deleting_an_account_ends_its_subscription_or_does_not_happen(
    client, learner, subscription, stripe, deliver
):
    stripe.failures = EVERY_TRY * 2
    assert deliver(subscription) == 503
    client.post("/account/delete/", {"email": learner.email})
    assert User.objects.exists()

    client.post("/account/delete/", {"email": learner.email})
    assert (subscription["status"], User.objects.exists()) == ("canceled", False)


def test_a_checkout_cannot_be_paid_once_its_account_is_deleted(client, learner, stripe):
    url = upgrade(client)
    client.post("/account/delete/", {"email": learner.email})
    assert stripe.pay(url) is None


@pytest.mark.parametrize("way", ["its page", "the list"])
def test_staff_who_delete_an_account_end_its_subscription_too(
    client, learner, subscription, stripe, make_user, way
):
    client.force_login(make_user("owner", is_staff=True, is_superuser=True))
    path = "/admin/accounts/user/" + (f"{learner.pk}/delete/" if way == "its page" else "")
    form = {"post": "yes", "action": "delete_selected", "_selected_action": learner.pk}
    stripe.failures = EVERY_TRY.copy()
    assert "which Stripe did not cancel" in client.post(path, form).text
    client.post(path, form)
    assert subscription["status"] == "canceled"
    assert not User.objects.filter(pk=learner.pk).exists()
