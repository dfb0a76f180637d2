"""Bringing folders' files into the database, without undoing what staff have done there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from django.db import transaction

from lessons.catalog import arranging, exporting, publishing
from lessons.catalog.folders import TrackFolder
from lessons.catalog.models import FormerSlug, Lesson, Term, Track, digest
from lessons.lab.values.manifests import PLAYGROUND, LessonError, TrackManifest, parse_manifest
from lessons.lab.values.source import LessonSource, shared_files
from lessons.reference.glossary import Entry

Files = Mapping[str, str]
Loaded = Track | Lesson | Term
# Keys of track.toml that earlier releases' folders and databases lack.
_LATER_KEYS = frozenset({"assumes", "after"})


@dataclass(frozen=True)
class Change:
    action: Literal["add", "update", "keep"]
    name: str
    detail: str = ""


def load(
    tracks: Sequence[TrackFolder],
    glossary: Sequence[Entry] = (),
    *,
    bundled: bool,
    overwrite: bool = False,
    dry_run: bool = False,
) -> list[Change]:
    """Every start loads the bundled course, so that must not undo a load of any other folder."""
    loading = _Loading({slug for track in tracks for slug in track.lessons}, bundled, overwrite)
    with transaction.atomic():
        for folder in tracks:
            track = loading.track(folder)
            for slug, source in folder.lessons.items():
                loading.lesson(track, slug, source)
        loading.glossary(glossary)
        transaction.set_rollback(dry_run)
    return loading.changes


def _manifest(files: Files) -> TrackManifest:
    return parse_manifest(TrackManifest, "track.toml", files["track.toml"])


class _Loading:
    def __init__(self, slugs: set[str], bundled: bool, overwrite: bool) -> None:
        self.slugs, self.bundled, self.overwrite = slugs, bundled, overwrite
        self.changes: list[Change] = []

    def track(self, folder: TrackFolder) -> Track:
        found = Track.objects.select_for_update().filter(slug=folder.slug).first()
        track, name = found or Track(slug=folder.slug), f"{folder.slug}/"
        old, new = shared_files(track.files), shared_files(folder.files)
        if not found:
            self.changes.append(Change("add", name))
        elif old != new and not self._may_replace(track, name, old, new):
            return track
        self._mark_loaded(track, new)
        manifest, left_out = _manifest(folder.files), {"format"}
        if track.is_bundled and not self.bundled:
            # Or an earlier export would make the track the site's own, by what it does not say.
            left_out |= _LATER_KEYS - manifest.model_fields_set
        elif track.is_bundled and track.is_rearranged:
            self._fill_in(track, name, manifest)
        self._place(track, name, manifest.model_dump(exclude=left_out))
        track.files = dict(folder.files)
        track.save()
        return track

    def lesson(self, track: Track, slug: str, source: LessonSource) -> None:
        manifest, name = source.manifest, f"{track.slug}/{slug}"
        lesson = self._find(slug, manifest.former_slugs) or Lesson(slug=slug, track=track)
        was_named, detail = lesson.slug, ""
        if slug.lower() == PLAYGROUND and not (lesson.pk and lesson.slug == slug):
            slug = lesson.slug if lesson.pk else self._in_place_of(slug)
            detail = f"as {slug}, because its own slug is reserved"
        is_same = lesson.published and source in (lesson.source, exporting.lesson_source(lesson))
        if lesson.pk is None:
            self.changes.append(Change("add", name, detail))
        elif not is_same:
            if not self._may_replace(lesson, name, lesson.latest.files, source.files):
                return
            lesson.unpublished = None
        self._mark_loaded(lesson, lesson.source.files if is_same else source.files)
        place = {"slug": slug, "track": track, "order": manifest.order}
        self._place(lesson, name, {**place, "is_listed": manifest.listed})
        lesson.save()
        arranging.keep_links(lesson, {was_named, *manifest.former_slugs} - {lesson.slug})
        if not is_same:
            revision = lesson.revisions.create(files=source.files, note="Loaded from a folder")
            publishing.publish(lesson, revision)

    def glossary(self, entries: Sequence[Entry]) -> None:
        terms = Term.objects.in_bulk(field_name="slug")
        lessons = dict(FormerSlug.objects.values_list("slug", "lesson_id"))
        lessons.update(Lesson.objects.values_list("slug", "pk"))
        for entry in entries:
            if entry.lesson and entry.lesson not in lessons:
                raise LessonError(f"glossary.toml: [{entry.slug}]: no lesson is {entry.lesson}")
            term, name = terms.get(entry.slug) or Term(slug=entry.slug), f"glossary/{entry.slug}"
            new = entry.model_dump(include={"term", "text", "example"})
            new |= {"also": "\n".join(entry.also), "questions": "\n".join(entry.questions)}
            new["lesson_id"] = lessons.get(entry.lesson)
            old = {column: getattr(term, column) for column in new}
            if term.pk is None:
                self.changes.append(Change("add", name))
            elif old == new or not self._may_replace(term, name, old, new):
                continue
            self._mark_loaded(term, new)
            for column, value in new.items():
                setattr(term, column, value)
            term.save()

    def _fill_in(self, track: Track, name: str, manifest: TrackManifest) -> None:
        """Staff who moved or retitled a track have not chosen to do without keys it never had."""
        for key in sorted(_LATER_KEYS - _manifest(track.files).model_fields_set):
            if getattr(manifest, key) and not getattr(track, key):
                setattr(track, key, getattr(manifest, key))
                self.changes.append(Change("update", name, key))

    def _find(self, slug: str, former_slugs: list[str]) -> Lesson | None:
        """By its slug; or else by one that it had before it was renamed, there or here."""
        lessons = Lesson.objects.select_for_update(of=["self"])
        unclaimed = lessons.exclude(slug__in=self.slugs)
        return (
            lessons.filter(slug=slug).first()
            or unclaimed.filter(slug__in=former_slugs).first()
            or unclaimed.named(slug).first()
        )

    def _in_place_of(self, reserved: str) -> str:
        """A folder from before the slug was reserved still loads, and its links still work."""
        slugs = (f"{reserved}-{number}" for number in count(1))
        return next(s for s in slugs if s not in self.slugs and not Lesson.objects.named(s))

    def _may_replace(self, row: Loaded, name: str, old: Files, new: Files) -> bool:
        if not self.overwrite and digest(old) != row.loaded_digest:
            self.changes.append(Change("keep", name, "it was edited in admin"))
            return False
        if not self.overwrite and self.bundled and not row.is_bundled:
            self.changes.append(Change("keep", name, "it was loaded from another folder"))
            return False
        differing = sorted(file for file in {*old, *new} if old.get(file) != new.get(file))
        self.changes.append(Change("update", name, ", ".join(differing)))
        return True

    def _mark_loaded(self, row: Loaded, files: Files) -> None:
        if self.bundled:
            row.is_bundled |= row.pk is None or self.overwrite
        else:
            row.is_bundled &= row.loaded_digest == digest(files)
        row.loaded_digest = digest(files)

    def _place(self, row: Track | Lesson, name: str, place: Mapping[str, object]) -> None:
        differing = [field for field, value in place.items() if getattr(row, field) != value]
        detail = ", ".join(field.removeprefix("is_") for field in differing)
        is_theirs = row.is_rearranged or (self.bundled and not row.is_bundled)
        if differing and is_theirs and not self.overwrite:
            self.changes.append(Change("keep", name, f"it was changed here: {detail}"))
            return
        if differing and row.pk:
            self.changes.append(Change("update", name, detail))
        if not self.bundled and (differing or row.is_rearranged):
            row.is_bundled = False  # Or the next start would put it back.
        row.is_rearranged = False
        for field in differing:
            setattr(row, field, place[field])
