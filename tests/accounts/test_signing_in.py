import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver

from tests.support.admin import form_data, url_of
from tests.support.site import PASSWORD
from tutor.accounts.models import User


def test_an_address_is_one_account_however_it_is_typed(client, make_user):
    client.post("/accounts/signup/", {"email": " Reader@Example.com ", "password1": PASSWORD})
    assert User.objects.get().email == "reader@example.com"
    client.logout()

    again = client.post("/accounts/signup/", {"email": "READER@example.com", "password1": PASSWORD})
    assert (again.status_code, User.objects.count()) == (200, 1)
    login = client.post("/accounts/login/", {"login": "READER@example.com", "password": PASSWORD})
    assert login.status_code == 302


def test_a_class_of_100_behind_one_address_can_sign_up_and_in(client, make_user):
    for number in range(100):
        email = f"pupil{number}@example.com"
        signup = client.post("/accounts/signup/", {"email": email, "password1": PASSWORD})
        client.logout()
        client.post("/accounts/login/", {"login": email, "password": "a slip of the hand"})
        login = client.post("/accounts/login/", {"login": email, "password": PASSWORD})
        client.logout()
        assert (signup.status_code, login.status_code) == (302, 302)


def test_staff_made_on_the_command_line_can_open_admin(client, make_user):
    User.objects.create_superuser("Head@example.com", PASSWORD)
    client.post("/admin/login/", {"username": "head@example.com", "password": PASSWORD})
    assert client.get("/admin/").status_code == 200


def test_guessing_is_limited_on_admins_form_too(client, make_user):
    User.objects.create_superuser("head@example.com", PASSWORD)
    for guess in [*"12345", PASSWORD]:
        page = client.post("/admin/login/", {"username": "head@example.com", "password": guess})
    assert "Too many failed login attempts" in page.text


def test_without_mail_an_address_changes_at_once(client, make_user):
    client.post("/accounts/signup/", {"email": "typo@example.com", "password1": PASSWORD})
    client.post("/accounts/email/", {"email": "right@example.com", "password": PASSWORD})
    user = User.objects.get()
    assert [user.email] == [each.email for each in user.emailaddress_set.all()]
    assert user.email == "right@example.com"


def test_a_duplicate_user_in_admin_is_refused_in_plain_words(client, owner):
    form = {"email": "Owner@example.com", "password1": PASSWORD, "password2": PASSWORD}
    page = client.post("/admin/accounts/user/add/", form)
    assert page.context["adminform"].form.errors == {"email": ["Another account has this address."]}


@pytest.mark.parametrize("who", ["a visitor", "a learner", "a learner with no password"])
def test_no_page_is_in_allauths_words(client, make_user, settings, who):
    if who != "a visitor":
        client.force_login(make_user("walker", password=PASSWORD if who == "a learner" else None))
    views = extract_views_from_urlpatterns(get_resolver().url_patterns)
    routes = {re.sub(r"<.*?>", "1", simplify_regex(view[1])) for view in views}
    pages = [client.get(path, follow=True) for path in routes if path.startswith("/accounts/")]
    assert len(pages) > 20
    used = {template.origin.name for page in pages for template in page.templates}
    assert [name for name in used if "allauth" in name] == []


def test_staff_issue_a_link_at_which_a_learner_sets_a_password(client, owner, make_user):
    pupil = make_user("pupil")
    chosen = {"action": "issue_reset_links", "_selected_action": [pupil.pk]}
    [(_, link)] = client.post("/admin/accounts/user/", chosen).context["links"]
    client.logout()
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    pupil.refresh_from_db()
    assert pupil.check_password(PASSWORD)


def test_an_address_that_staff_replace_no_longer_opens_the_account(client, make_user):
    def signs_in(email):
        client.logout()
        form = {"login": email, "password": PASSWORD}
        return client.post("/accounts/login/", form).status_code == 302

    owner = make_user("owner", is_staff=True, is_superuser=True)
    client.post("/accounts/signup/", {"email": "typo@example.com", "password1": PASSWORD})
    url = url_of(User.objects.get(email="typo@example.com"))
    client.force_login(owner)
    form = form_data(client, url) | {"email": "Right@example.com", "groups": []}
    assert client.post(url, form).status_code == 302
    assert (signs_in("typo@example.com"), signs_in("right@example.com")) == (False, True)
