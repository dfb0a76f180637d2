"""Making revisions, and choosing the one that learners see."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from lessons.catalog.models import Lesson, Revision, Track
from lessons.lab.source import LessonSource


@transaction.atomic
def revise(lesson: Lesson, files: Mapping[str, str], author: Any, note: str = "") -> None:
    """Make these files, with the track's, the lesson's unpublished revision."""
    source = LessonSource.of(files, lesson.track.files)
    source.validate()
    if lesson.published is None:
        lesson.title, lesson.summary = source.manifest.title, source.manifest.summary
        lesson.save()
    if lesson.published and lesson.published.files == source.files:
        lesson.unpublished = None
    elif not (lesson.unpublished and lesson.unpublished.files == source.files):
        lesson.unpublished = lesson.revisions.create(files=source.files, author=author, note=note)
    lesson.save(update_fields=["unpublished"])


@transaction.atomic
def revise_track(track: Track, files: Mapping[str, str], author: Any) -> None:
    """Learners get its code and its shop lesson by lesson, as each is published."""
    before = LessonSource.of({}, track.files)
    track.files = dict(files)
    track.save()
    if LessonSource.of({}, files) != before:
        for lesson in track.lessons.select_for_update(of=["self"]):
            revise(lesson, lesson.latest.source.own_files, author, "The track's files changed")


@transaction.atomic
def publish(lesson: Lesson, revision: Revision) -> None:
    revision.published_at = timezone.now()
    revision.save(update_fields=["published_at"])
    manifest = revision.source.manifest
    lesson.published, lesson.title, lesson.summary = revision, manifest.title, manifest.summary
    if lesson.unpublished and lesson.unpublished.files == revision.files:
        lesson.unpublished = None
    lesson.save(update_fields=["published", "unpublished", "title", "summary"])


@transaction.atomic
def restore(lesson: Lesson, revision: Revision, author: Any) -> None:
    """One that learners have had goes straight back to them. Any other goes back to the editor."""
    note = f"Restored revision {revision.pk}"
    lesson = Lesson.objects.select_for_update(of=["self"]).get(pk=lesson.pk)
    if revision.published_at:
        lesson.unpublished = None  # Those edits were made on top of what is being taken back.
        publish(lesson, lesson.revisions.create(files=revision.files, author=author, note=note))
    else:
        revise(lesson, revision.source.own_files, author, note)


def set_aside(revision: Revision) -> bool:
    """Take an unpublished revision out of the editor. It stays among the lesson's revisions."""
    lesson = Lesson.objects.ever_published().filter(unpublished=revision)
    return bool(lesson.update(unpublished=None))
