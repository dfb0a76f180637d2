"""A lesson's copy of its track's files."""

import pytest

from lessons.catalog.models import Track
from tests.support.admin import add_lesson, form_data, save, url_of

EDIT = "\n-- An edit\n"


@pytest.fixture
def other_track(db):
    return Track.objects.create(
        slug="other", title="Other", files={"track.toml": 'title = "Other"'}
    )


def set_aside(client, lesson):
    lesson.refresh_from_db()
    revision = lesson.unpublished
    client.post(url_of(lesson, f"revisions/{revision.pk}/discard"))
    return revision


def has_the_edit(lesson):
    lesson.refresh_from_db()
    return EDIT in lesson.latest.source.world.databases["shop.db"].text


def test_a_tracks_edit_that_one_lesson_set_aside_stays_out_of_it(client, lesson, weather):
    track = lesson.track
    save(client, track, shop=lambda sql: sql + EDIT)
    set_aside(client, lesson)
    save(client, lesson, summary="Something else")
    save(client, track, shop=lambda sql: sql + "-- And more")
    assert "“Start a return”" in client.get(url_of(track)).text
    assert (has_the_edit(lesson), has_the_edit(weather)) == (False, True)

    assert "its own copy" in client.get(url_of(lesson)).text
    assert "<ins>+ -- An edit</ins>" in client.get(url_of(lesson, "track-files")).text
    client.post(url_of(lesson, "track-files"))
    assert has_the_edit(lesson)
    assert "its own copy" not in client.get(url_of(lesson)).text


def test_an_edit_that_every_lesson_set_aside_leaves_the_track(client, lesson, weather):
    track = lesson.track
    save(client, track, shop=lambda sql: sql + EDIT)
    chosen = {"action": "set_aside", "_selected_action": [lesson.pk, weather.pk]}
    client.post("/admin/catalog/lesson/", chosen)
    assert "An edit" not in form_data(client, url_of(track))["shop"]
    save(client, track, shop=lambda sql: sql + "-- Another")
    assert not has_the_edit(lesson)
    assert "-- Another" in lesson.latest.source.world.databases["shop.db"].text


def test_restoring_brings_back_the_tracks_edit_too(client, author, lesson):
    save(client, lesson.track, shop=lambda sql: sql + EDIT)
    revision = set_aside(client, lesson)
    client.post(url_of(lesson, f"revisions/{revision.pk}/restore"))
    assert has_the_edit(lesson)
    assert "An edit" in form_data(client, url_of(lesson.track))["shop"]


def test_a_copy_in_another_track_works_and_is_told_how_to_join_it(
    client, author, lesson, other_track, verify
):
    copy = add_lesson(
        client, "?copy=start-return", title="Again", slug="again", track=other_track.pk
    )
    assert "is verified" in verify(copy)
    client.post(url_of(copy, "track-files"))
    assert "Add it to the track, or write it in the lesson" in verify(copy)


def test_a_moved_lesson_keeps_only_the_files_that_it_needs(client, lesson, weather, other_track):
    for each in (lesson, weather):
        save(client, each, track=other_track.pk)
    assert (lesson.follows_its_track, weather.follows_its_track) == (False, True)
    assert lesson.unpublished is None


def test_a_track_with_lessons_says_what_to_do_in_place_of_deleting(
    client, author, lesson, other_track
):
    for method in (client.get, client.post):
        page = method(url_of(lesson.track, "delete"), {"post": "yes"}).text
        assert "choose another track for it" in page
    client.post(url_of(other_track, "delete"), {"post": "yes"})
    assert Track.objects.get() == lesson.track


def test_a_track_never_takes_another_tracks_files(client, author, lesson, other_track):
    save(client, other_track, shop="CREATE TABLE own (x);")
    save(client, lesson, track=other_track.pk)
    client.post(url_of(lesson, "track-files"))
    set_aside(client, lesson)
    assert form_data(client, url_of(other_track))["shop"] == "CREATE TABLE own (x);"


def test_a_tracks_edit_stays_while_any_lesson_has_it(client, author, lesson):
    save(client, lesson, summary="Earlier")
    earlier = set_aside(client, lesson)
    save(client, lesson.track, shop=lambda sql: sql + EDIT)
    client.post(url_of(lesson, f"revisions/{earlier.pk}/restore"))
    assert has_the_edit(lesson)

    add_lesson(client, track=lesson.track_id, title="New", slug="new")
    set_aside(client, lesson)
    assert "An edit" in form_data(client, url_of(lesson.track))["shop"]
