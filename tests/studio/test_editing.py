import pytest
from django.core.management import call_command

from lessons.catalog.models import Revision
from lessons.runs.models import Run
from tests.support.programs import edited


@pytest.fixture
def staff(make_user, client):
    user = make_user("staff", is_staff=True, is_superuser=True)
    client.force_login(user)
    return user


def save(client, row, **changes):
    """Open a row's page in admin, change some fields, and save as a browser would."""
    url = f"/admin/catalog/{row._meta.model_name}/{row.pk}/change/"
    form = client.get(url).context["adminform"].form
    data = {field.name: field.value() for field in form}
    data |= {name: change(data[name]) for name, change in changes.items()}
    return client.post(url, {k: str(v).replace("\n", "\r\n") for k, v in data.items()})


def test_an_edit_is_seen_and_graded_next_and_survives_a_restart(client, staff, lesson, grade_queue):
    response = save(
        client,
        lesson,
        title=lambda _: "Returns",
        page=lambda page: page + "\nA new last line.",
        checks=lambda code: edited(code, "so the agent cannot start a return", "alas"),
    )
    assert response.status_code == 302
    call_command("load_course", verbosity=0)

    page = client.get("/lessons/start-return/").text
    assert "A new last line." in page
    assert ">Returns</h1>" in page
    client.post("/lessons/start-return/runs/", {"code": lesson.source.starter})
    grade_queue()
    assert Run.objects.get().report.message.endswith("alas.")


def test_an_edit_to_the_shop_reaches_the_tracks_lessons(client, staff, lesson, grade_queue):
    save(client, lesson.track, shop=lambda sql: edited(sql, "2026-04-18", "1999-01-01"))
    call_command("load_course", verbosity=0)
    client.post("/lessons/start-return/runs/", {"code": lesson.source.solution})
    grade_queue()
    assert "1999-01-01" in Run.objects.get().report.output


def test_saving_without_a_change_makes_no_revision(client, staff, lesson):
    assert save(client, lesson).status_code == save(client, lesson.track).status_code == 302
    assert Revision.objects.count() == 1


def test_checks_that_do_not_parse_are_refused_with_their_line(client, staff, lesson):
    response = save(client, lesson, checks=lambda _: "x = 1\ndef (")
    assert "Line 2" in response.text
    assert Revision.objects.count() == 1


def test_tracks_lessons_users_plans_and_runs_open_in_admin(client, staff, lesson, grade_queue):
    client.post("/lessons/start-return/runs/", {"code": "print('<i>')"})
    grade_queue()
    for row in (lesson, lesson.track, staff, staff.plan, Run.objects.get()):
        base = f"/admin/{row._meta.app_label}/{row._meta.model_name}/"
        assert client.get(base).status_code == 200
        assert client.get(f"{base}{row.pk}/change/").status_code == 200
        assert client.get(f"{base}add/").status_code == (403 if isinstance(row, Run) else 200)
