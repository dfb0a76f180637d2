"""One site as the public meets it: behind a proxy that ends TLS, with mail, GitHub and a model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest

from tests.support.mail import Mailbox
from tests.support.site import PASSWORD, Learner, Site, reply_text

PUBLIC = "https://learn.example.org"


class GitHub(BaseHTTPRequestHandler):
    ANSWERS = {
        "/login/oauth/access_token": {"access_token": "token", "token_type": "bearer"},
        "/api/v3/user": {"id": 7, "login": "octo", "email": None},
        "/api/v3/user/emails": [
            {"email": "Octo@example.com", "primary": True, "verified": True},
            {"email": "claimed@example.com", "primary": False, "verified": False},
        ],
    }

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(self.ANSWERS[self.path]).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Proxy(httpx2.HTTPTransport):
    """Sends a request for the public address to the site on loopback, as nginx would."""

    def __init__(self, site, client_address):
        super().__init__()
        self._port, self._client_address = int(site.settings["PORT"]), client_address

    def handle_request(self, request):
        url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-For": self._client_address}
        headers = {**request.headers, **forwarded}
        return super().handle_request(
            httpx2.Request(request.method, url, headers=headers, content=request.read())
        )


@pytest.fixture(scope="module")
def public(tmp_path_factory, _provider):
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHub) as github, Mailbox() as mailbox:
        threading.Thread(target=github.serve_forever, daemon=True).start()
        with Site(
            tmp_path_factory.mktemp("public"),
            SITE_URL=PUBLIC,
            EMAIL_URL=f"smtp://127.0.0.1:{mailbox.port}",
            GITHUB_CLIENT_ID="id",
            GITHUB_CLIENT_SECRET="github-secret",
            GITHUB_ENTERPRISE_URL=f"http://127.0.0.1:{github.server_port}",
            **_provider.settings,
        ) as site:
            site.mailbox = mailbox
            yield site
        github.shutdown()


def visitor(site, address=None, client_address="192.0.2.1"):
    learner = Learner(PUBLIC, address)
    proxy = Proxy(site, client_address)
    learner.http = httpx2.Client(
        base_url=PUBLIC, transport=proxy, headers={"Origin": PUBLIC}, timeout=60
    )
    return learner


def test_plain_http_is_sent_to_https_where_cookies_are_secure(public):
    assert httpx2.get(f"{public.url}/admin/").headers["Location"] == f"{PUBLIC}/admin/"
    assert public.is_healthy()
    page = visitor(public).http.get("/accounts/signup/")
    assert "max-age=86400" in page.headers["Strict-Transport-Security"]
    assert "Secure" in page.headers["Set-Cookie"]


def test_a_model_is_paid_for_only_once_the_address_is_confirmed(public, provider, start_return):
    learner = visitor(public).sign_up()
    assert learner.run(start_return.solution.main)["verdict"] == "passed"
    live = learner.post("/lessons/start-return/runs/", code="pass", live="on")
    for refused in (learner.ask("Help"), live):
        assert (refused.status_code, "Confirm" in refused.json()["error"]) == (409, True)
    assert (provider.requests, learner.usage()["used"]) == ([], 0)

    learner.post(public.mailbox.link_for(learner.email))
    assert reply_text(learner.ask("Help").text)


def test_a_password_is_reset_by_mail(public):
    address = visitor(public).sign_up().email
    learner = visitor(public, address)
    learner.http.get("/accounts/password/reset/")
    learner.post("/accounts/password/reset/", email=address.upper())
    form = learner.http.get(public.mailbox.link_for(address)).headers["Location"]
    learner.post(form, password1="quite another one", password2="quite another one")
    assert learner.sign_in(PASSWORD).status_code == 200
    assert learner.sign_in("quite another one").status_code == 302


def test_a_mail_server_that_refuses_does_not_stop_a_sign_up(public):
    learner = visitor(public, "refused@example.com").sign_up()
    assert "The mail could not be sent" in learner.http.get("/").text


def test_signing_in_with_github_makes_a_confirmed_account(public, provider):
    learner = visitor(public)
    assert "Continue with GitHub" in learner.http.get("/accounts/login/").text
    asked = parse_qs(urlsplit(learner.post("/accounts/github/login/").headers["Location"]).query)
    learner.http.get(asked["redirect_uri"][0], params={"code": "c", "state": asked["state"][0]})
    assert learner.http.get("/account/export/").json()["account"]["email"] == "octo@example.com"
    assert learner.ask("Help").status_code == 200
    assert "sign in as <strong>octo" in learner.http.get("/accounts/3rdparty/").text
    visitor(public, "claimed@example.com").sign_up()


def test_limits_count_each_address_behind_the_proxy_on_its_own(public):
    def sign_ups_from(client_address):
        guest = visitor(public, client_address=client_address)
        guest.http.get("/accounts/signup/")
        for _ in range(1000):
            yield guest.post("/accounts/signup/").status_code

    assert 429 in sign_ups_from("192.0.2.66")
    assert next(sign_ups_from("192.0.2.67")) == 200


def test_the_log_has_a_runs_id_and_no_key_or_chat(public, provider):
    learner = visitor(public).sign_up()
    link = public.mailbox.link_for(learner.email)
    learner.post(link)
    run = learner.run("pass")
    learner.ask("a private question")
    provider.status = 401
    learner.ask("a private question")
    assert f"Run {run['id']} ended failed" in public.log
    assert "refused this site's key" in public.log
    for secret in ("private question", "Which rows", "sk-test-key", "github-secret", link[-20:]):
        assert secret not in public.log
