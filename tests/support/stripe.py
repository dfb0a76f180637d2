"""A local stand-in for the part of Stripe's API that the site uses, after Stripe's reference."""

import hmac
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

DAY = 86_400
PRODUCTS = {"price_pro": "prod_pro", "price_yearly": "prod_pro", "price_2027": "prod_2027"}
PRODUCTS["price_mugs"] = "prod_mugs"
# For `failures`: the request is carried out, and its answer is lost on the way back.
LOST = object()


class Refusal(Exception):
    def __init__(self, status, message, **fields):
        self.status, self.body = status, {"error": {"message": message, **fields}}


class Stripe(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.settings = {
            "STRIPE_API_BASE": f"http://127.0.0.1:{self.server_port}",
            "STRIPE_SECRET_KEY": "sk_test_hunter2",
            "STRIPE_WEBHOOK_SECRET": "whsec_hunter2",
            "STRIPE_PRICE_ID": "price_pro",
        }
        # Each key has objects of its own, as test mode and live mode do.
        self.modes = {"sk_test_hunter2": {}, "sk_live_hunter2": {}}
        self.lock = threading.RLock()
        self.answers = {}
        # For each of the next requests: a status to fail with, LOST, a function to call, or None.
        self.failures = []
        self._numbers = itertools.count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def all(self, kind, **fields):
        objects = [each for mode in self.modes.values() for each in mode.values()]
        return [o for o in objects if o["object"] == kind and fields.items() <= o.items()]

    def pay(self, url):
        """What a learner does on Checkout's page. None if that page has expired."""
        with self.lock:
            [session] = self.all("checkout.session", url=url)
            if session["status"] != "open":
                return None
            session["status"] = "complete"
            return self.subscribe(session["customer"], session["line_items[0][price]"])

    def subscribe(self, customer, price):
        mode = next(mode for mode in self.modes.values() if customer in mode)
        state = {"status": "active", "cancel_at": None, "cancel_at_period_end": False}
        subscription = self._add(mode, "subscription", customer=customer, **state)
        self.set_item(subscription, price)
        return subscription

    def set_item(self, subscription, price, days=30):
        item = {"object": "subscription_item", "price": _price(price)}
        item["current_period_end"] = int(time.time()) + days * DAY
        subscription["items"] = {"object": "list", "data": [item], "has_more": False}

    def event(self, subscription, secret="whsec_hunter2"):
        """A body, and the headers that sign it."""
        kind = "customer.subscription.updated"
        body = json.dumps({"object": "event", "type": kind, "data": {"object": subscription}})
        now = int(time.time())
        digest = hmac.new(secret.encode(), f"{now}.{body}".encode(), "sha256").hexdigest()
        return body, {"Stripe-Signature": f"t={now},v1={digest}"}

    def answer(self, key, route, fields):
        if key not in self.modes:
            raise Refusal(401, f"Invalid API Key provided: {key}")
        mode = self.modes[key]
        if "customer" in fields:
            _find(mode, fields["customer"], "customer", status=400, param="customer")
        match re.split(r" /v1/|/", route):
            case ["POST", "customers"]:
                return self._add(mode, "customer", **fields)
            case ["POST", "customers", id]:
                _find(mode, id, "customer").update(fields)
                return mode[id]
            case ["GET", "customers", id]:
                return _find(mode, id, "customer")
            case ["GET", "prices", id]:
                return _price(id)
            case ["POST", "checkout", "sessions"]:
                _price(fields["line_items[0][price]"], status=400, param="line_items[0][price]")
                session = self._add(mode, "checkout.session", status="open", **fields)
                session["url"] = f"https://stripe.example/pay/{session['id']}"
                return session
            case ["POST", "checkout", "sessions", id, "expire"]:
                if _find(mode, id, "checkout.session")["status"] != "open":
                    raise Refusal(400, "Only open sessions can be expired.")
                mode[id]["status"] = "expired"
                return mode[id]
            case ["GET", "checkout", "sessions"]:
                return self._page("checkout.session", route, fields)
            case ["GET", "subscriptions"]:
                return self._page("subscription", route, fields)
            case ["DELETE", "subscriptions", id]:
                _find(mode, id, "subscription")["status"] = "canceled"
                return mode[id]
            case ["POST", "billing_portal", "sessions"]:
                url = "https://stripe.example/portal"
                return self._add(mode, "billing_portal.session", url=url, **fields)
        raise Refusal(404, "Unrecognized request URL")

    def _add(self, mode, kind, /, **fields):
        id = f"{kind[:3]}_{next(self._numbers):04}"
        mode[id] = {"object": kind, "id": id, "created": int(time.time()), **fields}
        return mode[id]

    def _page(self, kind, route, fields):
        """The newest first, ten at a time. Cancelled subscriptions come only when asked for."""
        wanted = fields.get("status")
        rows = [
            each
            for each in reversed(self.all(kind, customer=fields["customer"]))
            if wanted in ("all", each["status"]) or (not wanted and each["status"] != "canceled")
            if each["id"] < fields.get("starting_after", "~")
        ]
        size, url = int(fields.get("limit", 10)), route.split()[1]
        return {"object": "list", "data": rows[:size], "has_more": len(rows) > size, "url": url}


def _find(among, id, kind, status=404, param="id"):
    if id not in among:
        raise Refusal(status, f"No such {kind}: '{id}'", code="resource_missing", param=param)
    return among[id]


def _price(id, **refusal):
    return {"object": "price", "id": id, "product": _find(PRODUCTS, id, "price", **refusal)}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        stripe, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        key = self.headers["Authorization"].removeprefix("Bearer ")
        once = self.headers.get("Idempotency-Key") or object()
        with stripe.lock:
            failure = stripe.failures.pop(0) if stripe.failures else None
            try:
                if isinstance(failure, int):
                    raise Refusal(failure, "Something went wrong on Stripe's end.")
                if callable(failure):
                    failure()
                if once not in stripe.answers:
                    fields = dict(parse_qsl(url.query or body))
                    stripe.answers[once] = stripe.answer(key, f"{self.command} {url.path}", fields)
                status, text = 200, json.dumps(stripe.answers[once])
            except Refusal as refusal:
                status, text = refusal.status, json.dumps(refusal.body)
        if failure is not LOST:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

    do_POST = do_DELETE = do_GET
