"""Addresses, links and mail, on a real site with a real mail server."""

import html
import re
import uuid

import pytest

from tests.support.mail import Mailbox
from tests.support.site import PASSWORD, Learner, Site

NEW_PASSWORD = {"password1": "quite another one", "password2": "quite another one"}


@pytest.fixture(scope="module")
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture(scope="module")
def site(tmp_path_factory, mailbox):
    url = f"smtp://127.0.0.1:{mailbox.port}"
    with Site(tmp_path_factory.mktemp("mail"), "--no-worker", EMAIL_URL=url) as site:
        yield site


@pytest.fixture
def learner(site, mailbox):
    learner = site.learner()
    learner.post(mailbox.link_for(learner.email))
    notices(learner)
    return learner


@pytest.fixture
def new():
    return f"{uuid.uuid4().hex[:12]}@example.org"


def notices(learner):
    page = learner.http.get("/").text
    return [html.unescape(text) for text in re.findall(r'role="status">(.*?)</p>', page)]


def ask_to_change(learner, address, password=PASSWORD):
    return learner.post("/accounts/email/", email=address, password=password)


def ask_for_reset(site, address):
    visitor = Learner(site.url, address)
    visitor.http.get("/accounts/password/reset/")
    return visitor, visitor.post("/accounts/password/reset/", email=address)


def reset_password(site, mailbox, address):
    visitor, _ = ask_for_reset(site, address)
    form = visitor.http.get(mailbox.link_for(address)).headers["Location"]
    return visitor.http.get(visitor.post(form, **NEW_PASSWORD).headers["Location"])


def signs_in(site, address):
    return Learner(site.url, address).sign_in().status_code == 302


def test_an_unconfirmed_address_grants_nothing_and_reserves_nothing(site, mailbox, learner, new):
    ask_to_change(learner, new)
    link = mailbox.link_for(new)
    assert "No account has this address" in ask_for_reset(site, new)[1].text
    assert not signs_in(site, new)

    Learner(site.url, new).sign_up()
    learner.post(link)
    assert "Another account has this address" in notices(learner)[-1]
    assert signs_in(site, learner.email)


def test_the_old_address_holds_until_the_new_one_is_confirmed_and_is_told(
    site, mailbox, learner, new
):
    ask_to_change(learner, f" {new.upper()} ")
    assert signs_in(site, learner.email)
    assert new in mailbox.sent_to(learner.email)[-1].get_content()
    link = mailbox.link_for(new)
    assert new in learner.http.get(link).text
    assert not signs_in(site, new), "opening a link, as a mail scanner does, confirms nothing"

    learner.post(link)
    assert (signs_in(site, learner.email), signs_in(site, new)) == (False, True)
    assert "has changed" in mailbox.sent_to(learner.email)[-1]["Subject"]
    assert "not confirmed" not in learner.http.get("/account/usage/").text
    assert f"{new}, is confirmed" in learner.post(link).text
    Learner(site.url, learner.email).sign_up()


def test_a_mistyped_address_is_not_told_the_right_one(site, mailbox, new):
    learner = site.learner()
    ask_to_change(learner, new)
    learner.post(mailbox.link_for(new))
    told = [message.get_content() for message in mailbox.sent_to(learner.email)]
    assert len(told) == 3
    assert new not in "".join(told)


@pytest.mark.parametrize("then", ["cancels", "asks for another", "resets the password"])
def test_a_link_ends_when_its_owner(site, mailbox, learner, new, then):
    ask_to_change(learner, new)
    if then == "cancels":
        learner.post("/accounts/email/", action_remove="")
    elif then == "asks for another":
        ask_to_change(learner, f"other-{new}")
    else:
        reset_password(site, mailbox, learner.email)
    assert "no longer works" in learner.post(mailbox.link_for(new)).text


def test_a_change_needs_the_password_and_a_free_address(site, mailbox, learner, new):
    assert "not your current password" in ask_to_change(learner, new, "a guess").text
    assert "Another account" in ask_to_change(learner, site.learner().email).text
    assert "your address already" in ask_to_change(learner, learner.email).text
    assert not mailbox.sent_to(new)


def test_the_owner_of_an_address_takes_it_back_from_whoever_signed_up_with_it(site, mailbox, new):
    squatter = Learner(site.url, new).sign_up()
    theirs = f"User.objects.get(email='{new}').socialaccount_set"
    site.shell(f"{theirs}.create(provider='github', uid='1')")
    reset_password(site, mailbox, new)
    assert squatter.http.get("/account/usage/").status_code == 302
    assert site.shell(f"print({theirs}.count())") == "0"


def test_sending_a_link_again_always_says_one_true_thing(site, mailbox):
    mailbox.stop()
    try:
        learner = site.learner()
        assert notices(learner) == ["The mail could not be sent. Ask for it again later."]
        visitor, response = ask_for_reset(site, learner.email)
        page = visitor.http.get(response.headers["Location"]).text
        assert ("could not be sent" in page, "We sent" in page) == (True, False)
        assert site.query("SELECT service FROM accounts_fault") == ["Mail"]
    finally:
        mailbox.start()
    for words in ("We sent a link", "A link has just gone"):
        learner.post("/accounts/email/", action_send="")
        [notice] = notices(learner)
        assert words in notice
    assert len(mailbox.sent_to(learner.email)) == 1
    assert site.query("SELECT service FROM accounts_fault") == []


def test_a_finished_reset_leads_to_sign_in_and_used_links_say_what_to_do(site, mailbox, learner):
    confirmation = mailbox.link_for(learner.email)
    assert "no longer works" in learner.post(confirmation).text
    assert 'href="/accounts/login/"' in reset_password(site, mailbox, learner.email).text
    assert "ask for a new link" in learner.http.get(mailbox.link_for(learner.email)).text


def test_every_mail_names_the_site_and_links_to_its_public_address(site, mailbox, learner, new):
    learner.http.headers["Host"] = "localhost:1"
    learner.post("/accounts/password/reset/", email=learner.email)
    ask_to_change(learner, new)
    learner.post(mailbox.link_for(new))
    messages = mailbox.sent_to(learner.email) + mailbox.sent_to(new)
    assert len(messages) == 5
    for message in messages:
        assert message["Subject"].startswith("Agent Tutor: ")
        assert set(re.findall(r"http://[^/]+", message.get_content())) == {site.url}


@pytest.mark.parametrize("length", [255, 320, 321])
def test_an_address_that_is_too_long_is_refused_and_not_cut(site, learner, length):
    address = "@example.com".rjust(length, "a")
    visitor = Learner(site.url)
    visitor.http.get("/accounts/signup/")
    signup = visitor.post("/accounts/signup/", email=address, password1=PASSWORD)
    for response in (signup, ask_to_change(learner, address)):
        assert re.search(r"at most \d+ characters", response.text)
