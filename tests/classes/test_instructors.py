import pytest

from lessons.lab.values.program import Program
from lessons.runs.models import Run
from lessons.runs.submitting import submit
from tests.support.admin import form_data, url_of
from tutor import roles
from tutor.accounts.models import User

NO_ASSIGNMENTS = {"assignments-TOTAL_FORMS": 0, "assignments-INITIAL_FORMS": 0}
WAYS = {
    "out of the group": lambda user: user.groups.clear(),
    "no longer staff": lambda user: User.objects.filter(pk=user.pk).update(is_staff=False),
}


@pytest.mark.parametrize("take_the_role", WAYS.values(), ids=WAYS)
@pytest.mark.parametrize("form_was_open", [False, True])
def test_access_ends_with_the_role_and_stays_ended(
    client, classroom, instructor, member, lesson, make_user, take_the_role, form_was_open
):
    run = submit(member, lesson, Program.of("pass"))
    Run.objects.update(state="done")
    grid = classroom.get_absolute_url()
    owner = make_user("owner", is_staff=True, is_superuser=True)

    def statuses():
        client.force_login(instructor)
        paths = (grid, f"{grid}grid.csv", f"{grid}learners/{member.pk}/", run.get_absolute_url())
        found = {client.get(path).status_code for path in paths}
        assert ("You teach" in client.get("/").text) is (found == {200})
        client.force_login(owner)
        return found

    assert statuses() == {200}
    opened = form_data(client, url_of(classroom))
    take_the_role(instructor)
    assert statuses() == {404}
    fields = opened if form_was_open else form_data(client, url_of(classroom))
    assert client.post(url_of(classroom), fields | NO_ASSIGNMENTS).status_code == 302
    assert statuses() == {404}


def test_being_named_in_a_new_class_does_not_open_the_old_one(client, owner, classroom, instructor):
    instructor.groups.clear()
    fields = {"name": "New", "timezone": "UTC", "taught_by": instructor.email, **NO_ASSIGNMENTS}
    client.post("/admin/classes/classroom/add/", fields)
    assert instructor.groups.get().name == roles.INSTRUCTORS
    assert instructor.classes_taught.get().name == "New"


def test_an_owner_can_take_one_instructor_out_of_a_class(
    client, owner, classroom, instructor, make_user
):
    other = make_user("other")
    for named, expected in ((f"{instructor} {other}", {instructor, other}), (other.email, {other})):
        fields = form_data(client, url_of(classroom)) | {"taught_by": named}
        client.post(url_of(classroom), fields | NO_ASSIGNMENTS)
        assert set(classroom.instructors.all()) == expected
