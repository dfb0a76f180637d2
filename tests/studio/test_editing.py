import pytest
from django.core.management import call_command

from lessons.catalog import loading
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.catalog.models import Lesson, Revision, Track
from lessons.runs.models import Draft, Progress, Run
from tests.support.admin import add_lesson, form_data, save, url_of
from tests.support.programs import edited


def test_an_edit_is_in_the_preview_and_not_before_learners(client, author, lesson):
    save(client, lesson, title="Returns", page=lambda page: page + "\nA new last line.")
    preview = client.get(url_of(lesson, "preview")).text
    assert "A new last line." in preview
    assert ">Returns</h1>" in preview
    assert "A new last line." not in client.get("/lessons/start-return/").text
    assert "Start a return" in client.get("/").text


def test_a_preview_grades_the_edit_and_records_nothing(client, author, lesson, grade_queue):
    save(client, lesson, checks=lambda code: edited(code, "cannot start a return", "alas"))
    for code in (lesson.source.starter.main, lesson.source.solution.main):
        client.post(url_of(lesson, "preview/runs"), {"code": code})
    grade_queue()
    passed, failed = Run.objects.all()
    assert (passed.verdict, failed.report.message[-5:]) == ("passed", "alas.")
    assert "Hint 1" in client.post(url_of(lesson, "preview/hints")).text
    assert not Progress.objects.exists()
    assert "<details" not in client.get("/lessons/start-return/history/").text


def test_saving_any_bundled_lesson_or_track_unchanged_changes_nothing(client, author):
    call_command("load_course", verbosity=0)
    before = Revision.objects.count()
    for row in [*Track.objects.all(), *Lesson.objects.all()]:
        assert save(client, row).status_code == 302
        assert not row.is_rearranged
    assert Revision.objects.count() == before
    assert loading.load(read_course(BUNDLED_COURSE), bundled=True) == []


def test_every_part_of_a_lesson_reaches_its_files(client, author, lesson):
    save(
        client,
        lesson,
        hints='\ufeff One "quoted" \r\n\r\nOù\r\n',
        messages="",
        keeps="notes.txt",
        model_calls=40,
        shop="CREATE TABLE t (x);",
        **{"mistakes-name": [" typo ", ""], "mistakes-code": ["# expect: Name\r\nprin()", ""]},
    )
    source = lesson.unpublished.source
    assert source.manifest.hints == ['One "quoted"', "Où"]
    assert (source.manifest.messages, source.manifest.keeps) == ([], ["notes.txt"])
    assert (source.manifest.limits.model_calls, source.world.databases["shop.db"].text) == (
        40,
        "CREATE TABLE t (x);",
    )
    assert [(m.name, m.program.main) for m in source.whole_mistakes] == [
        ("mistakes/typo.py", "# expect: Name\nprin()")
    ]
    assert source.others == lesson.source.others


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"checks": "x = 1\ndef ("}, "Line 2"),
        ({"solution": " \r\n"}, "required"),
        ({"starter": "x" * 300_000}, "256 KiB"),
        ({"keeps": "../secret"}, "keeps"),
        ({"mistakes-name": ["../up"], "mistakes-code": ["pass"]}, "leads outside"),
        ({"mistakes-name": ["bare"], "mistakes-code": ["pass"]}, "bare.py: line 1"),
        ({"others-name": ["a", "A.py"], "others-code": ["pass", "pass"]}, "the same name"),
        ({"others-name": ["a"], "others-code": ["\0"]}, "a.py: Null"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_and_the_text_is_kept(client, author, lesson, changes, words):
    page = save(client, lesson, page="My afternoon's work", **changes).text
    assert words in page
    assert "My afternoon&#x27;s work" in page
    assert Revision.objects.count() == 1


def test_a_copy_has_the_originals_files_and_can_be_deleted(client, author, lesson, verify):
    copy = add_lesson(client, "?copy=start-return", title="Again", slug="again")
    differing = {
        name for name, text in lesson.source.files.items() if copy.latest.files[name] != text
    }
    assert (differing, copy.track, copy.order) == ({"lesson.toml"}, lesson.track, 70)
    assert client.get("/lessons/again/").status_code == 404

    client.post(url_of(copy, "verify"))
    assert client.post(url_of(lesson, "delete"), {"post": "yes"}).status_code == 403
    client.post(url_of(copy, "delete"), {"post": "yes"})
    assert (Lesson.objects.get(), Run.objects.count()) == (lesson, 0)


@pytest.mark.parametrize("field", ["lesson.page", "lesson.order", "track.shop"])
def test_the_second_of_two_editors_is_told_and_shown_what_they_would_undo(
    client, author, lesson, field
):
    kind, name = field.split(".")
    row = lesson if kind == "lesson" else lesson.track
    second = form_data(client, url_of(row)) | {"summary": "The second editor's"}
    save(client, row, **{name: "4242"})

    warned = client.post(url_of(row), second)
    assert "Someone else saved this" in warned.text
    assert "<del>- 4242</del>" in warned.text
    assert form_data(client, url_of(row))[name] == "4242"
    second["version"] = warned.context["adminform"].form["version"].value()
    assert client.post(url_of(row), second).status_code == 302
    assert form_data(client, url_of(row))["summary"] == "The second editor's"


def test_lessons_and_tracks_can_be_reordered_for_good(client, author):
    call_command("load_course", verbosity=0)
    first, second = Lesson.objects.all()[:2]
    client.post(url_of(first, "move"), {"up": ""})
    client.post(url_of(first, "move"), {"down": ""})
    client.post(url_of(first.track, "move"), {"down": ""})
    call_command("load_course", verbosity=0)
    assert list(first.track.lessons.all()[:2]) == [second, first]
    assert Track.objects.all()[1] == first.track
    assert first.revisions.count() == 1


def test_a_renamed_lesson_keeps_its_links_and_open_tabs(client, author, lesson):
    save(client, lesson, slug="returns")
    assert client.get("/lessons/start-return/").url == "/lessons/returns/"
    assert client.post("/lessons/start-return/runs/", {"code": "pass"}).status_code == 202
    url = "/admin/catalog/lesson/add/"
    taken = form_data(client, url) | {
        "title": "A",
        "slug": "start-return",
        "track": lesson.track_id,
    }
    assert "Old links" in client.post(url, taken).text
    save(client, lesson, slug="start-return")
    assert client.get("/lessons/returns/").url == "/lessons/start-return/"


def test_an_unpublished_lesson_still_saves_and_shows_a_learners_work(
    client, author, lesson, grade_queue
):
    run = client.post("/lessons/start-return/runs/", {"code": lesson.source.solution.main})[
        "Location"
    ]
    save(client, lesson, is_listed=None)
    grade_queue()
    client.post("/lessons/start-return/draft/", {"user": author.pk, "code": "mine", "version": 0})
    page = client.get("/lessons/start-return/").text
    assert all(words in page for words in ("not in the course", "so is your pass", "mine", run))
    assert Draft.objects.get().program.main == "mine"
    assert "Start a return" not in client.get("/").text
    assert client.post("/lessons/start-return/runs/", {"code": "pass"}).status_code == 404


def test_a_tracks_file_must_parse_or_its_export_would_not_load(client, author, lesson):
    broken = {"other_files-name": ["tools"], "other_files-code": ["def f(:"]}
    assert "tools.py: line 1" in save(client, lesson.track, **broken).text


def test_every_fault_of_a_form_is_listed_at_its_top(client, author, lesson):
    unlabelled = {"mistakes-name": ["bad.sql"], "mistakes-code": ["pass"]}
    page = save(client, lesson, checks="def f(:", **unlabelled).text
    faults = page.partition("errorlist faults")[2].partition("</ul>")[0]
    assert "Checks</a>: Line 1" in faults
    assert "mistakes/bad.sql.py: line 1 must be" in faults


@pytest.mark.parametrize("path", ["lesson/add/?copy=%00", "track/%00/change/"])
def test_a_nul_in_an_address_is_refused(client, author, path):
    assert client.get(f"/admin/catalog/{path}").status_code == 400
