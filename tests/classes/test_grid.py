import csv
import io
from datetime import UTC, date, datetime

import pytest

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.runs import progress
from lessons.runs.models import Progress, Run
from lessons.runs.submitting import submit
from tutor.chat.models import Message
from tutor.classes.spreadsheet import as_text


def exported(client, classroom):
    content = client.get(f"/classes/{classroom.pk}/grid.csv").content
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_grid_outlasts_a_reset(client, classroom, instructor, member, lesson, grade_queue):
    for code in ("one", "two", "three"):
        submit(member, lesson, Program.of(code))
    grade_queue()
    progress.open_solution(member, lesson)
    submit(member, lesson, lesson.source.solution)
    grade_queue()
    progress.reset(member, [lesson])
    submit(member, lesson, Program.of("five"))
    grade_queue()

    client.force_login(instructor)
    page = client.get(classroom.get_absolute_url()).text
    assert all(words in page for words in ("1 of 1", "4 attempts", "opened the solution first"))
    assert exported(client, classroom)[1][3:] == ["4", "yes", "no"]


@pytest.mark.parametrize(
    ("minute", "shown", "late"), [(29, "01 23:59", "no"), (30, "02 00:00", "yes")]
)
def test_a_due_date_ends_at_the_classs_own_midnight(
    client, classroom, instructor, member, lesson, minute, shown, late
):
    classroom.assignments.create(lesson=lesson, due=date(2026, 3, 1))
    assert "Overdue" in client.get("/").text
    passed = datetime(2026, 3, 1, 18, minute, tzinfo=UTC)
    Progress.objects.create(user=member, lesson=lesson, first_passed_at=passed, attempts=2)
    client.force_login(instructor)
    row = [member.email, "1", f"2026-03-{shown}", "2", "no", late]
    assert exported(client, classroom)[1:] == [row]


def test_no_cell_is_a_formula(client, classroom, instructor, lesson, make_user):
    Lesson.objects.update(title='=HYPERLINK("x"), é')
    classroom.members.add(make_user("+cmd|calc"))
    client.force_login(instructor)
    headings, row = exported(client, classroom)
    assert headings[3] == '\'=HYPERLINK("x"), é: attempts'
    assert row[0] == "'+cmd|calc@example.com"


@pytest.mark.parametrize(
    "text", ["-1+1", "@SUM(A1)", "\t=1", "\r\n =1", "\N{FULLWIDTH EQUALS SIGN}1"]
)
def test_a_disguised_formula_stays_text(text):
    assert as_text(text) == f"'{text}"


def test_an_instructor_sees_a_members_work_until_they_leave(
    client, classroom, instructor, member, lesson, grade_queue
):
    run = submit(member, lesson, Program.of("pass")).get_absolute_url()
    grade_queue()
    Message.objects.create(user=member, lesson=lesson, question="<b>Why?", reply="Because")
    work = f"/classes/{classroom.pk}/learners/{member.pk}/"
    client.force_login(instructor)
    assert run in client.get(f"{work}in/start-return/").text
    assert "&lt;b&gt;Why?" in client.get(f"{work}?chat=").text
    assert client.get(run).status_code == 200

    assert f"Remove {member}?" in client.get(f"{work}remove/").text
    assert member.email in client.get(run).text
    client.post(f"{work}remove/")
    assert (client.get(work).status_code, client.get(run).status_code) == (404, 404)


def test_a_pass_is_dated_by_the_press_of_run(
    client, classroom, instructor, member, lesson, grade_queue
):
    classroom.assignments.create(lesson=lesson, due=date(2026, 3, 1))
    submit(member, lesson, lesson.source.solution)
    Run.objects.update(created_at=datetime(2026, 3, 1, 18, 29, 59, tzinfo=UTC))
    client.force_login(instructor)
    assert exported(client, classroom)[1][-1] == "overdue"
    grade_queue()
    assert exported(client, classroom)[1][-1] == "no"


def test_a_run_is_dated_by_the_classs_clock_wherever_its_instructor_sees_it(
    client, classroom, instructor, member, lesson, grade_queue
):
    run = submit(member, lesson, lesson.source.solution, "America/Lima").get_absolute_url()
    Run.objects.update(created_at=datetime(2026, 3, 1, 20, 0, tzinfo=UTC))
    grade_queue()
    assert "1 March 2026, 15:00 (America/Lima)" in client.get(run).text
    client.force_login(instructor)
    grid = classroom.get_absolute_url()
    assert "2 March 2026, 01:30 (Asia/Kolkata)" in client.get(run).text
    for path in (grid, f"{grid}learners/{member.pk}/"):
        assert "2 Mar, 01:30" in client.get(path).text


def test_a_lesson_that_is_unlisted_is_held_against_nobody(
    client, classroom, instructor, member, lesson
):
    classroom.assignments.create(lesson=lesson, due=date(2026, 3, 1))
    Lesson.objects.update(is_listed=False)
    assert lesson.title not in client.get("/").text
    client.force_login(instructor)
    page = client.get(classroom.get_absolute_url()).text
    assert "overdue" not in page
    assert all(words in page for words in ("no longer in the course", "0 of 0"))
    assert exported(client, classroom)[1][-1] == "no"
