from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from lessons.catalog import publishing
from lessons.catalog.models import Lesson
from lessons.lab.values.differences import differences
from lessons.pages.outline import Outline, neighbours
from lessons.runs.models import Draft, Progress

LESSON = "/lessons/start-return/"


def save(client, user, code, version):
    return client.post(f"{LESSON}draft/", {"user": user.pk, "code": code, "version": version})


def test_a_stale_save_is_a_conflict_unless_it_changes_nothing(client, learner, lesson):
    assert save(client, learner, "one", 0).json() == {"version": 1}
    assert save(client, learner, "one", 0).json() == {"version": 1}
    stale = save(client, learner, "two", 0)
    theirs = {"version": 1, "code": "one", "files": {"main.py": "one"}}
    assert (stale.status_code, stale.json()) == (409, theirs)


def test_a_tab_of_another_account_cannot_save(client, learner, lesson, make_user):
    assert save(client, make_user("earlier"), "theirs", 0).status_code == 401
    assert not Draft.objects.exists()


def test_when_staff_change_a_lesson_work_stays_and_the_learner_is_told(
    client, learner, lesson, grade_queue
):
    client.post(f"{LESSON}runs/", {"code": lesson.source.solution.main})
    grade_queue()
    save(client, learner, "my_draft = 1", 0)
    assert "since you last worked" not in client.get(LESSON).text

    publishing.revise(lesson, {**lesson.source.own_files, "starter.py": "new = 1"}, None)
    publishing.publish(lesson, lesson.unpublished)
    page = client.get(LESSON).text
    assert all(words in page for words in ("since you last worked", "my_draft = 1", "✓ Passed"))
    save(client, learner, "my_draft = 2", 1)
    assert "since you last worked" not in client.get(LESSON).text


def test_a_pass_opens_the_solution_and_a_reset_closes_it_but_keeps_the_record(
    client, learner, lesson, grade_queue
):
    assert client.post(f"{LESSON}solution/").status_code == 409
    for code in ("1", lesson.source.solution.main):
        client.post(f"{LESSON}runs/", {"code": code})
    grade_queue()
    assert "db.commit()" in client.post(f"{LESSON}solution/").text

    client.post(f"{LESSON}reset/")
    assert client.post(f"{LESSON}solution/").status_code == 409
    progress = Progress.objects.get()
    assert (progress.passed_at, progress.attempts, progress.saw_solution_first) == (None, 2, False)
    assert progress.first_passed_at


def test_nobody_else_can_compare_a_learners_run(client, learner, lesson, make_user):
    id = client.post(f"{LESSON}runs/", {"code": "private"}).json()["id"]
    assert "private" in client.post(f"{LESSON}history/{id}/").text
    client.force_login(make_user("other"))
    assert client.post(f"{LESSON}history/{id}/").status_code == 404


def test_queries_grow_with_neither_the_course_nor_the_history(client, learner, lesson, grade_queue):
    def queries():
        client.get(LESSON)  # The glossary is read once after it changes.
        with CaptureQueriesContext(connection) as captured:
            for path in ("/", LESSON, f"{LESSON}history/"):
                assert client.get(path).status_code == 200
        return len(captured)

    def work():
        client.post(f"{LESSON}runs/", {"code": lesson.source.solution.main})
        grade_queue()
        learner.chat_messages.create(lesson=lesson, question="Why?", reply="Because.")

    work()
    few = queries()
    call_command("load_course", verbosity=0)
    for _ in range(5):
        work()
    assert queries() <= few  # It is no longer its track's last lesson, which says where to go on.


def test_the_course_points_on_from_the_last_pass_and_lessons_link_across_tracks(learner):
    call_command("load_course", verbosity=0)
    assert Outline(learner).next_up.slug == "first-call"
    last = Lesson.objects.get(slug="poisoned-review")
    learner.progress.create(lesson=last, passed_at=learner.date_joined)
    assert Outline(learner).next_up.slug == "first-agent"
    assert [each.slug for each in neighbours(last.pk)] == [
        "refund-once",
        "first-agent",
    ]


def test_differences_fold_what_agrees():
    old = [str(number) for number in range(30)]
    kinds = [line.kind for line in differences("\n".join(old), "\n".join(["x", *old[1:-1]]))]
    assert kinds == ["removed", "added", *["same"] * 3, "gap", *["same"] * 3, "removed"]
