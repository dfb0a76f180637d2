"""Making revisions, and choosing the one that learners see."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from lessons.catalog.models import Lesson, Revision, Track
from lessons.lab.values.source import LessonSource
from lessons.users import User


@transaction.atomic
def revise(
    lesson: Lesson,
    files: Mapping[str, str],
    author: User,
    note: str = "",
    track_files: Mapping[str, str] | None = None,
) -> None:
    """Make these files the lesson's unpublished revision, by default with the track's files that
    it has now."""
    if track_files is None:
        track_files = lesson.latest.source.track_files
    source = LessonSource.of(files, track_files)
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
def revise_track(track: Track, files: Mapping[str, str], author: User) -> None:
    """Learners get its code and its shop lesson by lesson, as each is published."""
    following = [
        each for each in track.lessons.select_for_update(of=["self"]) if each.follows_its_track
    ]
    track.replace_files(files)
    for lesson in following:
        _take_track_files(lesson, author)


@transaction.atomic
def follow_track(lesson: Lesson, author: User) -> None:
    _take_track_files(_locked(lesson), author)


def _take_track_files(lesson: Lesson, author: User) -> None:
    if not lesson.follows_its_track:
        own = lesson.latest.source.own_files
        revise(lesson, own, author, "The track's files changed", lesson.track.files)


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
def restore(lesson: Lesson, revision: Revision, author: User) -> None:
    """One that learners have had goes straight back to them. Any other goes back to the editor."""
    note = f"Restored revision {revision.pk}"
    lesson, source = _locked(lesson), revision.source
    with _taking_the_track_along(lesson):
        if revision.published_at:
            lesson.unpublished = None  # Those edits were made on top of what is being taken back.
            publish(lesson, lesson.revisions.create(files=revision.files, author=author, note=note))
        elif lesson.published and source.track_files != lesson.source.track_files:
            revise(lesson, source.own_files, author, note, source.track_files)
        else:
            revise(lesson, source.own_files, author, note)


@transaction.atomic
def set_aside(revision: Revision) -> bool:
    """Take an unpublished revision out of the editor. It stays among the lesson's revisions."""
    lesson = _locked(revision.lesson)
    if not lesson.published_id or lesson.unpublished_id != revision.pk:
        return False
    with _taking_the_track_along(lesson):
        lesson.unpublished = None
        lesson.save(update_fields=["unpublished"])
    return True


def _locked(lesson: Lesson) -> Lesson:
    """Its track first, as saving a track does, or each could wait for the other."""
    list(Track.objects.select_for_update().filter(pk=lesson.track_id).values("pk"))
    return Lesson.objects.select_for_update(of=["self"]).get(pk=lesson.pk)


@contextmanager
def _taking_the_track_along(lesson: Lesson) -> Iterator[None]:
    """Edits to a track are undone with the last lesson that has them."""
    followed = lesson.follows_its_track
    yield
    track, files = lesson.track, lesson.latest.source.track_files
    is_unused = followed and not any(each.follows_its_track for each in track.lessons.all())
    if is_unused and track.once_had(files):
        track.replace_files({"track.toml": track.files["track.toml"], **files})
