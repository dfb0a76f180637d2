import pytest
from django.contrib.auth.models import Permission
from django.utils.html import escape

from lessons.lab.values.program import Program
from lessons.runs import drafts
from lessons.runs.models import Run
from tests.support.site import JSON

RUNS = "/lessons/start-return/runs/"


@pytest.fixture
def done_run(client, learner, lesson, grade_queue):
    location = client.post(RUNS, {"code": "print('<script>alert(1)</script>')"})["Location"]
    grade_queue()
    return location


def test_a_run_is_stored_as_python_would_read_it(client, learner, lesson):
    response = client.post(RUNS, {"code": "\ufeff  a\r\nb\r\n", "timezone": " europe/madrid"})
    run = Run.objects.get()
    assert (response.status_code, response["Location"]) == (202, f"/runs/{run.pk}/")
    assert (run.program.main, run.timezone, run.revision) == (
        "  a\nb\n",
        "Europe/Madrid",
        lesson.published,
    )


def test_an_unknown_time_zone_means_utc(client, learner, lesson):
    client.post(RUNS, {"code": "1", "timezone": "../../etc/passwd"})
    assert Run.objects.get().timezone == "UTC"


@pytest.mark.parametrize(
    ("code", "status"),
    [("#" * 65536, 202), ("#\r\n" * 32768, 202), ("é" * 32769, 413), ("#" * 3_000_000, 413)],
    ids=["at the limit", "with Windows line ends", "counted in bytes", "huge"],
)
def test_the_size_limit(client, learner, lesson, code, status):
    response = client.post(RUNS, {"code": code})
    assert response.status_code == status
    assert (b"64 KiB" in response.content) == (status == 413)


def test_a_nul_is_named_with_its_line(client, learner, lesson):
    response = client.post(RUNS, {"code": "a\nb\0"})
    assert (response.status_code, response.json()["error"][:6]) == (400, "Line 2")


def test_the_61st_run_in_a_minute_is_too_fast(client, learner, lesson):
    responses = [client.post(RUNS, {"code": "1"}) for _ in range(61)]
    assert [response.status_code for response in responses] == [202] * 60 + [429]
    assert 1 <= int(responses[-1]["Retry-After"]) <= 60


def test_a_run_is_visible_to_its_owner_and_to_permitted_staff_alone(client, done_run, make_user):
    assert client.get(done_run, headers=JSON).json()["state"] == "done"
    permitted = make_user("permitted", is_staff=True)
    permitted.user_permissions.add(Permission.objects.get(codename="view_run"))
    users = {make_user("other"): 404, make_user("staff", is_staff=True): 404, permitted: 200}
    for user, status in users.items():
        client.force_login(user)
        assert client.get(done_run).status_code == status
    client.logout()
    assert client.get(done_run, headers=JSON).status_code == 404


def test_what_a_program_prints_stays_text(client, done_run):
    for path in (done_run, "/lessons/start-return/"):
        page = client.get(path).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page


def test_a_page_left_open_cannot_act_for_the_next_account(client, learner, lesson, make_user):
    fields = {"code": "1", "message": "Hello", "user": make_user("earlier").pk}
    for path in (RUNS, "/lessons/start-return/chat/"):
        assert client.post(path, fields).status_code == 409


@pytest.mark.parametrize("page", ["runs", "chat", "hints", "solution", "draft", "snapshots"])
def test_a_page_whose_sign_in_has_ended_is_told_so_and_leaves_nothing_behind(
    client, learner, lesson, make_user, page
):
    def post():
        fields = {"code": "theirs = 1", "message": "Hello", "version": 0, "user": learner.pk}
        return client.post(f"/lessons/start-return/{page}/", fields)

    client.logout()
    assert (post().status_code, post()["Sign-In"]) == (401, "expired")
    client.force_login(next_one := make_user("next"))
    assert post()["Sign-In"] == "changed"
    assert "theirs = 1" not in client.get("/lessons/start-return/").text
    assert (next_one.progress.count(), next_one.snapshots.count()) == (0, 0)


def test_a_visitors_run_does_not_replace_their_accounts_draft(client, lesson, make_user):
    user = make_user("learner")
    drafts.save(user, lesson, Program.of("saved = 1"), 0)
    client.post(RUNS, {"code": "typed = 2"})
    client.force_login(user)
    brought = escape('{"main.py":"typed = 2"}')
    assert f'data-brought="{brought}"' in client.get("/lessons/start-return/").text
    assert (user.drafts.get().program.main, user.snapshots.get().program.main) == (
        "saved = 1",
        "typed = 2",
    )
