"""Changing what learners see: from folders, and from staff's edits."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from lessons.catalog.folders import TrackFolder
from lessons.catalog.models import Described, Lesson, Revision, Track
from lessons.lab.source import LessonManifest, LessonSource, TrackManifest, parse_manifest


@dataclass
class Loaded:
    """The slugs that a load changed, and those that it left alone because staff edited them."""

    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


@transaction.atomic
def publish(lesson: Lesson, files: Mapping[str, str], author: Any = None) -> None:
    """Make these files, with the track's, what learners see and what is graded."""
    source = LessonSource.of(files, lesson.track.files)
    source.validate()
    _describe(lesson, source.manifest)
    lesson.save()
    if lesson.published is None or lesson.published.files != source.files:
        lesson.published = Revision.objects.create(lesson=lesson, files=source.files, author=author)
        lesson.save(update_fields=["published"])


@transaction.atomic
def edit_track(track: Track, files: Mapping[str, str], author: Any = None) -> None:
    _save_track(track, files)
    for lesson in track.lessons.filter(published__isnull=False):
        publish(lesson, lesson.files, author)


@transaction.atomic
def load(tracks: Iterable[TrackFolder], *, bundled: bool) -> Loaded:
    """Every start loads the bundled course, so that must not undo a load of any other folder."""
    loaded = Loaded()
    for folder in tracks:
        track = Track.objects.filter(slug=folder.slug).first() or Track(slug=folder.slug)
        if _may_replace(track, folder.files, bundled):
            _mark_loaded(track, folder.files, bundled)
            _save_track(track, folder.files)
        else:
            loaded.kept.append(track.slug)
        for slug, source in folder.lessons.items():
            lesson = Lesson.objects.filter(slug=slug).first() or Lesson(slug=slug, track=track)
            if not _may_replace(lesson, source.own_files, bundled):
                loaded.kept.append(slug)
                continue
            before = lesson.published
            if not (before and before.author_id):  # Otherwise staff may have moved it.
                lesson.track = track
            _mark_loaded(lesson, source.own_files, bundled)
            publish(lesson, source.own_files)
            if lesson.published != before:
                loaded.changed.append(slug)
    return loaded


def export() -> list[TrackFolder]:
    return [
        TrackFolder(
            track.slug, track.files, {each.slug: each.source for each in track.lessons.listed()}
        )
        for track in Track.objects.all()
    ]


def _may_replace(row: Track | Lesson, files: Mapping[str, str], bundled: bool) -> bool:
    if row.pk is None or row.files == files:
        return True
    unedited = _digest(row.files) == row.loaded_digest
    return unedited and (row.is_bundled or not bundled)


def _mark_loaded(row: Track | Lesson, files: Mapping[str, str], bundled: bool) -> None:
    row.is_bundled = bundled or (row.is_bundled and row.loaded_digest == _digest(files))
    row.loaded_digest = _digest(files)


def _digest(files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(dict(files), sort_keys=True).encode()).hexdigest()


def _save_track(track: Track, files: Mapping[str, str]) -> None:
    track.files = dict(files)
    _describe(track, parse_manifest(TrackManifest, "track.toml", files["track.toml"]))
    track.save()


def _describe(row: Described, manifest: TrackManifest | LessonManifest) -> None:
    row.title, row.summary, row.order = manifest.title, manifest.summary, manifest.order
