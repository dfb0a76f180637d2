import pytest

from lessons.lab.values.program import Program
from lessons.runs.models import Progress
from lessons.runs.submitting import submit
from tests.support.site import JSON, PASSWORD
from tutor.accounts.models import Plan, User
from tutor.chat.context import gather
from tutor.classes.models import Classroom

NO_ASSIGNMENTS = {"assignments-TOTAL_FORMS": 0, "assignments-INITIAL_FORMS": 0}


def test_a_learner_is_told_what_instructors_see_and_joins_once(client, classroom, learner):
    link = f"/join/{classroom.join_code.upper()}/"
    assert "your chats with the tutor" in client.get(link).text
    assert not classroom.members.exists()
    client.post(link), client.post(link)
    assert classroom.members.get() == learner
    client.post(f"/classes/{classroom.pk}/leave/")
    assert not classroom.members.exists()


def test_a_revoked_link_stays_dead(client, classroom, instructor):
    old = classroom.join_url
    client.force_login(instructor)
    client.post(f"/classes/{classroom.pk}/link/", {"revoke": ""})
    assert client.post(old).status_code == 404
    client.post(f"/classes/{classroom.pk}/link/")
    classroom.refresh_from_db()
    assert (client.post(old).status_code, client.post(classroom.join_url).status_code) == (404, 302)


@pytest.mark.parametrize(
    ("signup", "link", "gets_in"),
    [
        ("open", None, True),
        ("class", None, False),
        ("class", "followed", True),
        ("class", "revoked", False),
        ("closed", "followed", False),
    ],
)
def test_who_may_sign_up(client, classroom, settings, signup, link, gets_in):
    settings.SIGNUP = signup
    if link:
        client.get(classroom.join_url)
    if link != "followed":
        classroom.change_link(revoke=True)
    client.post("/accounts/signup/", {"email": "new@example.com", "password1": PASSWORD})
    assert User.objects.filter(email="new@example.com").exists() is gets_in


def test_a_classs_plan_lifts_its_members_and_never_lowers_them(client, classroom, member):
    def plan_with(plan):
        Classroom.objects.update(plan=plan)
        return client.get("/account/usage/", headers=JSON).json()["plan"]

    assert plan_with("pro") == "pro"
    assert plan_with(Plan.objects.create(slug="few", message_limit=2)) == "free"
    classroom.members.clear()
    assert plan_with("pro") == "free"


def test_a_withheld_solution_opens_only_on_a_pass(client, member, lesson, grade_queue):
    for code in ("one", "two", "three"):
        submit(member, lesson, Program.of(code))
    grade_queue()
    assert client.post("/lessons/start-return/solution/").status_code == 200

    Classroom.objects.update(withholds_solutions=True)
    assert "In your class" in client.post("/lessons/start-return/solution/").text
    assert not gather(member, lesson, Program.of("")).may_see_solution
    submit(member, lesson, lesson.source.solution)
    grade_queue()
    assert client.post("/lessons/start-return/solution/").status_code == 200
    assert Progress.objects.get().saw_solution_first


def test_an_owner_names_instructors_by_address(client, owner, make_user):
    teacher = make_user("teacher")
    fields = {"name": "Evening", "timezone": "europe/madrid ", **NO_ASSIGNMENTS}
    url = "/admin/classes/classroom/add/"
    assert "No account has" in client.post(url, fields | {"taught_by": "who@example.com"}).text
    client.post(url, fields | {"taught_by": "\r\n Teacher@example.com,\r\n"})
    client.force_login(teacher)
    [classroom] = client.get("/admin/classes/classroom/").context["cl"].result_list
    assert (classroom.name, classroom.timezone) == ("Evening", "Europe/Madrid")


def test_an_instructor_makes_a_class_but_gives_no_plan_and_names_nobody(
    client, instructor, make_user
):
    friend = make_user("friend")
    client.force_login(instructor)
    fields = {"name": "Mine", "timezone": "UTC", "plan": "pro", "taught_by": friend.email}
    client.post("/admin/classes/classroom/add/", fields | NO_ASSIGNMENTS)
    classroom = Classroom.objects.get()
    assert (classroom.plan, classroom.instructors.get()) == (None, instructor)
