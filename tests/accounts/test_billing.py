"""The real `stripe` package against a local stand-in for Stripe."""

import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest

from tutor.accounts.allowance import allowance_of
from tutor.accounts.models import User

SECRET = "whsec_for_tests"


class StandIn(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        path = self.path.partition("?")[0]
        self.server.calls[f"{self.command} {path}"] = dict(parse_qsl(body))
        listed = {"object": "list", "data": self.server.subscriptions}
        reply = {
            "/v1/customers": {"object": "customer", "id": "cus_1"},
            "/v1/checkout/sessions": {"url": "https://stripe.example/checkout"},
            "/v1/billing_portal/sessions": {"url": "https://stripe.example/portal"},
            "/v1/subscriptions": listed,
        }.get(path, {})
        self.send_response(self.server.status)
        self.send_header("Stripe-Should-Retry", "false")
        self.end_headers()
        self.wfile.write(json.dumps(reply if self.server.status == 200 else {"error": {}}).encode())

    do_GET = do_POST = do_DELETE = answer


@pytest.fixture
def stripe(settings):
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.calls, server.subscriptions, server.status = {}, [], 200
        settings.STRIPE_API_BASE = f"http://127.0.0.1:{server.server_port}"
        settings.STRIPE_SECRET_KEY, settings.STRIPE_PRICE_ID = "sk_test_1", "price_1"
        settings.STRIPE_WEBHOOK_SECRET = SECRET
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def customer(client, learner, stripe):
    assert client.post("/account/billing/")["Location"] == "https://stripe.example/checkout"
    return learner


def subscription(status, days=30):
    item = {"object": "subscription_item", "current_period_end": int(time.time()) + days * 86400}
    fields = {"object": "subscription", "id": "sub_1", "customer": "cus_1", "status": status}
    return {**fields, "items": {"object": "list", "data": [item]}}


def deliver(client, status, secret=SECRET):
    kind = "customer.subscription.updated"
    body = json.dumps({"object": "event", "type": kind, "data": {"object": subscription(status)}})
    now = int(time.time())
    digest = hmac.new(secret.encode(), f"{now}.{body}".encode(), "sha256").hexdigest()
    headers = {"Stripe-Signature": f"t={now},v1={digest}"}
    return client.post("/account/stripe-webhook/", body, "application/json", headers=headers)


def plan(user):
    return allowance_of(user).plan.slug


def test_upgrading_goes_through_checkout_and_cancelling_through_the_portal(
    client, customer, stripe
):
    sent = stripe.calls["POST /v1/checkout/sessions"]
    assert (sent["customer"], sent["line_items[0][price]"]) == ("cus_1", "price_1")
    assert plan(customer) == "free"

    stripe.subscriptions = [subscription("active")]
    assert deliver(client, "active").status_code == 200
    assert plan(customer) == "pro"
    assert client.post("/account/billing/")["Location"] == "https://stripe.example/portal"


def test_repeated_and_reordered_events_end_in_the_true_state(client, customer, stripe):
    stripe.subscriptions = [subscription("active")]
    for late in ("active", "incomplete", "active", "incomplete"):
        deliver(client, late)
        assert plan(customer) == "pro"
    stripe.subscriptions = [subscription("canceled")]
    for late in ("canceled", "active", "active"):
        deliver(client, late)
        assert plan(customer) == "free"


def test_pro_lapses_with_the_paid_period_even_if_no_event_comes(client, customer, stripe):
    stripe.subscriptions = [subscription("active", days=-2)]
    deliver(client, "active")
    assert plan(customer) == "free"


def test_an_unsigned_event_changes_nothing(client, customer, stripe):
    stripe.subscriptions = [subscription("active")]
    assert deliver(client, "active", secret="a guess").status_code == 400
    assert client.post("/account/stripe-webhook/", "{}", "application/json").status_code == 400
    assert plan(customer) == "free"


def test_deleting_an_account_ends_its_subscription_or_does_not_happen(client, customer, stripe):
    stripe.subscriptions, stripe.status = [subscription("active")], 500
    assert deliver(client, "active").status_code == 503
    client.post("/account/delete/", {"email": customer.email})
    assert User.objects.exists()

    stripe.status = 200
    client.post("/account/delete/", {"email": customer.email})
    assert "DELETE /v1/subscriptions/sub_1" in stripe.calls
    assert not User.objects.exists()


def test_an_overdue_subscription_leads_to_the_portal_and_not_a_second_one(client, customer, stripe):
    stripe.subscriptions = [subscription("past_due")]
    deliver(client, "past_due")
    assert plan(customer) == "free"
    assert client.post("/account/billing/")["Location"] == "https://stripe.example/portal"


def test_staff_who_delete_an_account_end_its_subscription_too(client, customer, stripe, make_user):
    stripe.subscriptions = [subscription("active")]
    client.force_login(make_user("owner", is_staff=True, is_superuser=True))
    client.post(f"/admin/accounts/user/{customer.pk}/delete/", {"post": "yes"})
    assert "DELETE /v1/subscriptions/sub_1" in stripe.calls
    assert not User.objects.filter(pk=customer.pk).exists()
