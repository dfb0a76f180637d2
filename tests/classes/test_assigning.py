import pytest
from django.core.management import call_command

from lessons.catalog.models import Lesson
from tests.support.admin import url_of


@pytest.fixture
def two_lessons(db):
    call_command("load_course", verbosity=0)
    return list(Lesson.objects.all()[3:5])


def assign(client, classroom, rows, saved=0):
    data = {"name": "Year 12", "timezone": "UTC", "assignments-INITIAL_FORMS": saved}
    data["assignments-TOTAL_FORMS"] = len(rows)
    for number, row in enumerate(rows):
        data |= {f"assignments-{number}-{field}": value for field, value in row.items()}
    return client.post(url_of(classroom), data)


def test_the_same_form_sent_twice_assigns_once(client, classroom, instructor, lesson):
    client.force_login(instructor)
    assert assign(client, classroom, [{"lesson": lesson.pk}]).status_code == 302
    assert "is already assigned" in assign(client, classroom, [{"lesson": lesson.pk}]).text
    assert classroom.assignments.count() == 1


def test_a_saved_row_keeps_its_lesson(client, classroom, instructor, two_lessons):
    one, other = (classroom.assignments.create(lesson=lesson) for lesson in two_lessons)
    client.force_login(instructor)
    swapped = [{"id": one.pk, "lesson": other.lesson_id}, {"id": other.pk, "lesson": one.lesson_id}]
    assert assign(client, classroom, swapped, saved=2).status_code == 302
    assert classroom.assignments.get(pk=one.pk).lesson == two_lessons[0]


def test_the_home_page_leads_to_what_is_due_first(client, classroom, member, two_lessons):
    classroom.assignments.create(lesson=two_lessons[0])
    classroom.assignments.create(lesson=two_lessons[1], due="2099-01-01")
    assert f"Begin: {two_lessons[1].title}" in client.get("/").text
