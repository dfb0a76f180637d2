import shutil

import pytest
from django.core.management import CommandError, call_command

from lessons.catalog import exporting, loading, publishing
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.catalog.models import Lesson, Revision, Track
from tests.support.admin import save


@pytest.fixture
def course(tmp_path, shop_track):
    track = BUNDLED_COURSE / shop_track.slug
    others = shutil.ignore_patterns(*set(shop_track.lessons) - {"start-return"})
    shutil.copytree(track, tmp_path / "course" / shop_track.slug, ignore=others)
    return tmp_path / "course"


def page_of(course):
    return next(course.glob("*/start-return/lesson.md"))


def test_an_export_is_the_course_that_was_loaded(db, tmp_path):
    call_command("load_course", verbosity=0)
    call_command("export_course", tmp_path)
    assert read_course(tmp_path) == read_course(BUNDLED_COURSE)


def test_loading_twice_changes_nothing(lesson, course):
    call_command("load_course", course)
    assert Revision.objects.count() == 1


def test_an_upgrade_replaces_a_lesson_that_nobody_edited(lesson, course):
    page_of(course).write_text("Improved.")
    loading.load(read_course(course), bundled=True)
    assert Lesson.objects.get().source.page == "Improved."


def test_a_restart_does_not_undo_a_course_loaded_by_hand(lesson, course):
    page_of(course).write_text("Our own.")
    call_command("load_course", course)
    call_command("load_course")
    assert Lesson.objects.get(slug="start-return").source.page == "Our own."


def test_files_saved_on_windows_load_alike(course):
    clean = read_course(course)
    for path in [path for path in course.rglob("*") if path.is_file()]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
        (path.parent / ".DS_Store").write_bytes(b"\0\xff")
        (path.parent / "._lesson.md").write_bytes(b"\0\xff")
    assert read_course(course) == clean


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("lesson.toml", b'title = "A"\norder = = 2', "lesson.toml: .*line 2"),
        ("lesson.toml", b'title = "A"\nhint = []', "lesson.toml: line 2: hint"),
        ("lesson.md", b"one\ncaf\xe9", "lesson.md: line 2 is not UTF-8"),
        ("lesson.md", b"x" * 300_000, "lesson.md: .*256 KiB"),
        ("mistakes/bare.py", b"print()", "bare.py: line 1"),
        ("checks.py", b"x = 1\ndef (", "checks.py: line 2"),
        ("lesson.md", "one\ntwo".encode("utf-16-le"), "lesson.md: line 1 holds a NUL"),
        ("../track.toml", b'title = "A"\nformat = 2', "track.toml: line 2: format: .*upgrade"),
    ],
    ids=[
        "bad TOML",
        "unknown key",
        "not UTF-8",
        "too large",
        "no expectation",
        "syntax",
        "UTF-16",
        "newer",
    ],
)
def test_a_fault_names_its_file_and_loads_nothing(db, course, name, content, words):
    (page_of(course).parent / name).write_bytes(content)
    with pytest.raises(CommandError, match=words):
        call_command("load_course", course)
    assert not Lesson.objects.exists()


def test_a_lesson_that_moves_to_another_tracks_folder_follows(lesson, course, shop_track):
    (course / shop_track.slug).rename(course / "elsewhere")
    call_command("load_course", course)
    assert Lesson.objects.get().track.slug == "elsewhere"


def test_a_lesson_that_lacks_its_manifest_is_not_passed_over(db, course):
    page_of(course).with_name("lesson.toml").unlink()
    with pytest.raises(CommandError, match=r"lesson\.toml: the file is missing"):
        call_command("load_course", course)


def test_a_dry_run_says_what_a_load_then_does(lesson, course, capsys):
    page_of(course).write_text("Привет, 世界", encoding="utf-8")
    call_command("load_course", course, "--dry-run")
    said = capsys.readouterr().out
    assert said.startswith("update tool-use/start-return (lesson.md)\n")
    assert Revision.objects.count() == 1
    call_command("load_course", course)
    assert said.startswith(capsys.readouterr().out)
    assert Lesson.objects.get().source.page == "Привет, 世界"


@pytest.mark.parametrize("is_published", [True, False])
def test_an_edit_in_admin_is_overwritten_only_when_asked(lesson, course, capsys, is_published):
    publishing.revise(lesson, {**lesson.source.own_files, "lesson.md": "Ours."}, None)
    if is_published:
        publishing.publish(lesson, lesson.unpublished)
    page_of(course).write_text("The folder's.")
    call_command("load_course", course)
    assert "keep   tool-use/start-return (it was edited in admin)" in capsys.readouterr().out
    assert Lesson.objects.get().latest.source.page == "Ours."
    call_command("load_course", course, "--overwrite")
    assert Lesson.objects.get().latest.source.page == "The folder's."


def test_an_upgrade_reaches_a_renamed_and_hidden_lesson_and_leaves_it_so(
    client, owner, lesson, course
):
    save(client, lesson, slug="returns", order=7, is_listed=None)
    page_of(course).write_text("Improved.")
    loading.load(read_course(course), bundled=True)
    lesson = Lesson.objects.get()
    assert (lesson.slug, lesson.order, lesson.is_listed) == ("returns", 7, False)
    assert lesson.source.page == "Improved."


def test_a_course_changed_in_admin_is_reproduced_exactly(client, owner, lesson, course, capsys):
    save(client, lesson, slug="returns", order=7, is_listed=None)
    save(client, lesson.track, shop=lambda sql: sql + "-- not yet published", order=9)
    call_command("export_course", course)
    assert "Not written: the unpublished revision of returns" in capsys.readouterr().out
    assert not (course / "tool-use/start-return").exists()
    exported = exporting.course()
    assert read_course(course) == exported

    Lesson.objects.all().delete()
    Track.objects.all().delete()
    call_command("load_course", course)
    assert exporting.course() == exported
    assert "not yet published" not in Lesson.objects.get().source.world.databases["shop.db"].text
    assert client.get("/lessons/start-return/").url == "/lessons/returns/"


def test_loading_an_export_back_does_not_let_a_restart_undo_a_move(client, owner, lesson, tmp_path):
    save(client, lesson, order=7)
    call_command("export_course", tmp_path)
    call_command("load_course", tmp_path)
    call_command("load_course")
    lesson.refresh_from_db()
    assert (lesson.order, lesson.revisions.count()) == (7, 1)


def test_a_lesson_renamed_in_its_folder_keeps_its_learners(lesson, course):
    folder = page_of(course).parent.rename(course / "tool-use/returns")
    with (folder / "lesson.toml").open("a") as manifest:
        manifest.write('former_slugs = ["start-return"]\n')
    call_command("load_course", course)
    call_command("load_course")
    assert (
        Lesson.objects.named("start-return").get() == Lesson.objects.get(slug="returns") == lesson
    )


def test_an_export_leaves_alone_what_is_not_this_sites(lesson, course):
    stranger = shutil.copytree(page_of(course).parent, course / "tool-use/not-loaded")
    (course / "README.md").write_text("Our course")
    deleted = course / "tool-use/start-return/others/deleted_since.py"
    deleted.write_text("pass")
    call_command("export_course", course)
    assert (stranger / "lesson.md").exists()
    assert (course / "README.md").exists()
    assert not deleted.exists()


def test_a_retitled_track_keeps_its_title_and_still_gets_new_code(client, author, lesson, course):
    save(client, lesson.track, title="Ours")
    (course / lesson.track.slug / "helpers.py").write_text("NEW = 1\n")
    loading.load(read_course(course), bundled=True)
    [track] = exporting.course()
    assert track.files["helpers.py"] == "NEW = 1\n"
    assert 'title = "Ours"' in track.files["track.toml"]


def test_a_slug_cannot_be_one_lessons_own_and_anothers_former(course):
    old = page_of(course).parent
    manifest = shutil.copytree(old, old.with_name("returns")) / "lesson.toml"
    manifest.write_text(f'former_slugs = ["start-return"]\n{manifest.read_text()}')
    with pytest.raises(CommandError, match="both have, or had, the slug start-return"):
        call_command("load_course", course)


def test_an_export_leaves_notes_alone(lesson, course):
    notes = [page_of(course).with_name("ideas.md"), course / lesson.track.slug / "README.md"]
    for path in notes:
        path.write_text("Mine")
    call_command("export_course", course)
    assert [path.read_text() for path in notes] == ["Mine", "Mine"]
