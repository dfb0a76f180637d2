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


def test_another_accounts_address_cannot_be_added(client, learner, make_user):
    make_user("other")
    page = client.post("/accounts/email/", {"action_add": "", "email": "other@example.com"})
    assert "already" in page.text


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
