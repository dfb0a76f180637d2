"""What a track assumes and builds on: in its folder, in admin and across an upgrade."""

import tomllib

import pytest

from lessons.catalog import arranging, exporting, loading
from lessons.catalog.models import Track
from lessons.lab.values.manifests import LessonError, TrackManifest, parse_manifest
from tests.support.admin import form_data, save, url_of
from tests.support.tracks import lesson_source, track_folder

KEYS = {"assumes": "Some Python.", "after": ["first", "never-written"]}


def course(**keys):
    return [
        track_folder("first", {"one": lesson_source("One")}, order=1),
        track_folder("second", {"two": lesson_source("Two")}, order=2, **keys),
    ]


def second():
    return Track.objects.get(slug="second")


def stored():
    return {key: getattr(second(), key) for key in KEYS}


@pytest.mark.parametrize("keys", [KEYS, {}])
def test_an_export_is_the_folder_that_was_loaded(db, keys):
    loading.load(course(**keys), bundled=False)
    assert exporting.course() == course(**keys)
    assert loading.load(course(**keys), bundled=False) == []


@pytest.mark.parametrize("line", ['after = "first"', 'after = ["no slug"]', "assumes = 3"])
def test_a_bad_value_is_named(line):
    with pytest.raises(LessonError, match=f"track.toml: line 2: {line.split()[0]}: "):
        parse_manifest(TrackManifest, "track.toml", f'title = "A"\n{line}')


def test_an_upgrade_gives_them_to_an_unedited_track_which_stays_unedited(db):
    loading.load(course(), bundled=True)
    changes = loading.load(course(**KEYS), bundled=True)
    assert changes == [loading.Change("update", "second/", "assumes, after")]
    assert (stored(), second().is_bundled, second().is_rearranged) == (KEYS, True, False)
    assert second().lessons.get().revisions.count() == 1


def test_an_upgrade_gives_them_to_a_track_that_staff_have_moved(db):
    loading.load(course(), bundled=True)
    arranging.move(second(), -1)
    loading.load(course(**KEYS), bundled=True)
    assert (stored(), second().order) == (KEYS, 1)


def test_an_earlier_export_leaves_a_bundled_track_bundled(db):
    loading.load(course(**KEYS), bundled=True)
    assert loading.load(course(), bundled=False) == []
    assert (stored(), second().is_bundled) == (KEYS, True)


@pytest.mark.parametrize("bundled", [True, False])
def test_a_folder_that_drops_them_clears_them(db, bundled):
    loading.load(course(**KEYS), bundled=bundled)
    loading.load(course(), bundled=bundled)
    assert stored() == {"assumes": "", "after": []}


def test_saving_a_track_as_it_is_leaves_it_unedited(client, author):
    loading.load(course(**KEYS), bundled=True)
    assert form_data(client, url_of(second()))["after"] == "first\r\nnever-written"
    assert save(client, second()).status_code == 302
    assert (stored(), second().is_rearranged) == (KEYS, False)


@pytest.mark.parametrize(("assumes", "after"), [("Ours.", ["first"]), ("", [])])
def test_an_edit_is_kept_by_the_next_start_and_exported(client, author, assumes, after):
    loading.load(course(**KEYS), bundled=True)
    save(client, second(), assumes=assumes, after="\n".join(after))
    loading.load(course(**KEYS), bundled=True)
    manifest = tomllib.loads(exporting.course()[1].files["track.toml"])
    assert stored() == {key: manifest[key] for key in KEYS} == {"assumes": assumes, "after": after}


@pytest.mark.parametrize("slug", ["frist", "second"])
def test_admin_refuses_a_slug_that_no_other_track_has(client, author, slug):
    loading.load(course(), bundled=True)
    page = save(client, second(), after=slug).text
    assert f"No other track has the slug “{slug}”. Choose from: first." in page
