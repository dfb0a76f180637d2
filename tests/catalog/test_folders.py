import shutil

import pytest
from django.core.management import CommandError, call_command

from lessons.catalog import publishing
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.catalog.models import Lesson, Revision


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
    publishing.load(read_course(course), bundled=True)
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
        ("lesson.toml", b'title = "A"\nhint = []', "lesson.toml: hint"),
        ("lesson.md", b"one\ncaf\xe9", "lesson.md: line 2 is not UTF-8"),
        ("lesson.md", b"x" * 300_000, "lesson.md: .*256 KiB"),
        ("mistakes/bare.py", b"print()", "bare.py: line 1"),
    ],
    ids=["bad TOML", "unknown key", "not UTF-8", "too large", "no expectation"],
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
