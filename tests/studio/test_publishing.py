import pytest
from django.core.management import call_command

from lessons.catalog import publishing, verification
from lessons.runs.models import Progress, Run
from lessons.runs.submitting import submit
from tests.support.admin import save, url_of
from tests.support.programs import edited
from tutor.studio.models import VerificationRun

STRICTER = '''
@check
def says_please(lab):
    """It is polite"""
    expect("There is no report" in lab.code, "Say that there is no report.")
'''


def test_the_template_is_a_lesson_that_works(client, weather):
    assert weather.published.author.email == "author@example.com"
    assert "Weather" in client.get("/").text
    assert not Progress.objects.exists()


def test_only_a_revision_that_is_verified_can_be_published(
    client, weather, verify, publish, grade_queue
):
    first = weather.published
    save(client, weather, solution=lambda code: edited(code, "not in", "in"))
    assert "It has not been verified" in publish(weather)
    client.post(url_of(weather, "verify"))
    assert "has not finished" in publish(weather)
    grade_queue()
    assert "verification failed at solution.py" in publish(weather)

    save(client, weather, solution=first.source.solution.main, summary="Mended")
    assert "is verified" in verify(weather)
    verified = weather.unpublished
    save(client, weather, starter=first.source.solution.main)
    assert "has been edited" in publish(weather, verified)
    assert "It should fail, but it passes" in verify(weather)
    assert weather.published == first


def test_each_result_opens_with_its_output_and_trace(client, weather):
    page = client.get(url_of(weather, f"verification/{VerificationRun.objects.first().pk}")).text
    assert "Answer: It is snowy in Oslo." in page
    assert "The model asks for" in page


def test_an_author_sees_the_line_at_which_their_own_code_fails(client, weather, verify):
    save(client, weather, checks=lambda code: "\n\nundefined_name\n" + code)
    page = verify(weather)
    assert "File &quot;checks.py&quot;, line 3" in page
    assert "NameError" in page
    assert "examiner.py" not in page


def test_verifying_shows_whose_verdicts_would_change(
    client, weather, verify, make_user, grade_queue
):
    learner = make_user("learner")
    source = weather.source
    for program in (source.solution, source.solution, source.starter, *source.others.values()):
        submit(learner, weather, program)
    grade_queue()
    save(client, weather, checks=lambda code: code + STRICTER)
    page = verify(weather)
    assert "1 of 3 learners' programs would get another verdict" in page
    assert "learner@example.com" not in page
    assert Progress.objects.get().attempts == 1

    learner.delete()
    assert Run.objects.count() == VerificationRun.objects.exclude(program_name="").count() == 5
    assert "No learner has run" in client.get(url_of(weather, "verification")).text


def test_a_run_in_flight_finishes_on_its_own_revision(
    client, author, weather, verify, publish, grade_queue
):
    [other_right] = weather.source.others.values()
    save(client, weather, checks=lambda code: code + STRICTER, **{"others-name": []})
    verify(weather)
    submit(author, weather, other_right)
    publish(weather)
    submit(author, weather, other_right)
    grade_queue()
    assert [run.verdict for run in Run.objects.of(author, weather)] == ["failed", "passed"]


def test_a_revision_shows_its_author_and_differences_and_can_be_restored(
    client, weather, verify, publish
):
    first = weather.published
    save(client, weather, title="Skies", page=lambda page: page + "\nOne more <line>.")
    verify(weather)
    publish(weather)
    page = client.get(url_of(weather, f"revisions/{weather.published_id}")).text
    assert "by author@example.com" in page
    assert "<ins>+ One more &lt;line&gt;.</ins>" in page

    client.post(url_of(weather, f"revisions/{first.pk}/restore"))
    weather.refresh_from_db()
    assert (weather.title, weather.source, weather.revisions.count()) == (
        "Weather",
        first.source,
        3,
    )


def test_restoring_what_was_never_published_does_not_publish_it(client, weather):
    first = weather.published
    save(client, weather, solution="broken")
    broken = weather.unpublished
    client.post(url_of(weather, f"revisions/{broken.pk}/discard"))
    weather.refresh_from_db()
    assert weather.unpublished is None
    client.post(url_of(weather, f"revisions/{broken.pk}/restore"))
    weather.refresh_from_db()
    assert (weather.published, weather.latest.source.solution.main) == (first, "broken")


def test_a_change_to_the_shop_reaches_only_the_lessons_that_survive_it(
    client, lesson, weather, grade_queue
):
    save(client, lesson.track, shop=lambda sql: edited(sql, "2026-04-18", "1999-01-01"))
    call_command("load_course", verbosity=0)
    for action in ("verify", "publish"):
        chosen = {"action": action, "_selected_action": [lesson.pk, weather.pk]}
        page = client.post("/admin/catalog/lesson/", chosen, follow=True).text
        grade_queue()
    assert "“Start a return” was not published" in page
    for each, has_it in ((lesson, False), (weather, True)):
        each.refresh_from_db()
        assert ("1999-01-01" in each.source.world.databases["shop.db"].text) is has_it


def test_edits_made_on_top_of_a_revision_do_not_outlive_its_undoing(
    client, weather, verify, publish
):
    good = weather.published
    save(client, weather, title="Bad")
    verify(weather)
    publish(weather)
    save(client, weather, summary="More")
    verify(weather)
    client.post(url_of(weather, f"revisions/{good.pk}/restore"))
    assert "was not published" in publish(weather)
    assert weather.title == "Weather"


def test_wrong_output_is_shown_beside_what_the_page_says(client, weather, verify):
    save(client, weather, page=lambda page: edited(page, "snowy in Oslo", "wet in Oslo"))
    said = "prints:\nAnswer: It is wet in Oslo.\n\nBut it prints:\nAnswer: It is snowy in Oslo."
    assert said in verify(weather)


def test_a_fault_in_a_tracks_sql_names_its_file_and_line(client, weather, verify):
    sql = "CREATE TABLE loans (id);\n\n-- One loan\nINSERT INTO loan\nVALUES (1);"
    save(client, weather.track, shop=sql)
    page = verify(weather)
    assert "failed.\nValueError: track/shop.sql (the shop data), line 4: no such table" in page
    assert "Open its track" in page


def test_a_practice_model_that_forgets_say_is_told_so(client, weather, verify):
    save(client, weather, model="def reply(chat):\n    return 'Hello'")
    assert "It must return say(...)" in verify(weather)


def test_learners_are_told_of_a_change_only_if_their_exercise_differs(
    client, author, weather, verify, publish
):
    def is_told():
        fields = {"code": "pass", "revision": first.pk}
        opened = "since you last worked" in client.get("/lessons/weather/").text
        result = client.post("/lessons/weather/runs/", fields, headers={"HX-Request": "true"})
        Run.objects.by_learners().delete()
        assert ("since you opened it" in result.text) is opened
        return opened

    def change(**changes):
        save(client, weather, **changes)
        verify(weather)
        publish(weather)

    first = weather.published
    client.post("/lessons/weather/draft/", {"user": author.pk, "code": "mine", "version": 0})
    change(**{"others-name": []})
    assert not is_told()
    change(page=lambda page: page + "\nMore.")
    assert is_told()
    client.post(url_of(weather, f"revisions/{first.pk}/restore"))
    assert not is_told()


@pytest.mark.parametrize("page", ["", " \n\u00a0\u200b\n"])
def test_an_empty_page_does_not_verify(client, weather, verify, grader, page):
    publishing.revise(weather, {**weather.source.own_files, "lesson.md": page}, None)
    assert "The page is empty" in verify(weather)
    assert "The page is empty" in verification.verify(grader, weather.latest.source)["lesson.md"]
