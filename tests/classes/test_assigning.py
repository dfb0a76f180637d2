from datetime import date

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


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("2027-01-05", date(2027, 1, 5)),
        (" 5 january 2027 ", date(2027, 1, 5)),
        ("Jan 5,  2027", date(2027, 1, 5)),
        ("13/01/2027", date(2027, 1, 13)),
        ("1/13/2027", date(2027, 1, 13)),
        ("05.05.2027", date(2027, 5, 5)),
        ("05/01/2027", "could be 5 January 2027 or 1 May 2027"),
        ("0027-05-01", "in the year 27"),
        ("05/01/27", "Write a date as"),
        ("31/02/2027", "Write a date as"),
    ],
)
def test_a_due_date_is_never_guessed_at(client, classroom, instructor, lesson, typed, result):
    client.force_login(instructor)
    response = assign(client, classroom, [{"lesson": lesson.pk, "due": typed}])
    if isinstance(result, date):
        assert classroom.assignments.get().due == result
    else:
        assert result in response.text
        assert not classroom.assignments.exists()
