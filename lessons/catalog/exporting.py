"""The published course as folders' files."""

from collections.abc import Mapping

import tomlkit

from lessons.catalog import reference
from lessons.catalog.folders import TrackFolder
from lessons.catalog.models import Lesson, Track
from lessons.lab.values.manifests import TrackManifest, parse_manifest
from lessons.lab.values.source import LessonSource
from lessons.reference.glossary import Entry


def course() -> list[TrackFolder]:
    return [
        TrackFolder(
            track.slug,
            track_files(track),
            {lesson.slug: lesson_source(lesson) for lesson in track.lessons.ever_published()},
        )
        for track in Track.objects.all()
    ]


def glossary(tracks: list[TrackFolder]) -> list[Entry]:
    """An entry names its lesson only if that is exported too."""
    slugs = {slug for track in tracks for slug in track.lessons}
    return [
        entry if entry.lesson in slugs else entry.model_copy(update={"lesson": ""})
        for entry in reference.entries()
    ]


def track_files(track: Track) -> dict[str, str]:
    text = track.files["track.toml"]
    stated = parse_manifest(TrackManifest, "track.toml", text).model_dump()
    values = {key: getattr(track, key) for key in ("title", "summary", "order", "assumes", "after")}
    return {**track.files, "track.toml": restated(text, stated, values)}


def lesson_source(lesson: Lesson) -> LessonSource:
    """Its manifest is made to say where it now stands."""
    place = {
        "order": lesson.order,
        "listed": lesson.is_listed,
        "former_slugs": sorted(former.slug for former in lesson.former_slugs.all()),
    }
    files = lesson.source.files
    manifest = restated(files["lesson.toml"], lesson.source.manifest.model_dump(), place)
    return LessonSource({**files, "lesson.toml": manifest})


def restated(text: str, stated: Mapping[str, object], values: Mapping[str, object]) -> str:
    """Only what differs from `stated` is rewritten, so a manifest keeps its comments and layout."""
    manifest = tomlkit.parse(text)
    for key, value in values.items():
        if value is None:
            manifest.pop(key, None)
        elif stated.get(key) != value:
            item = tomlkit.item(value)
            manifest[key] = item.multiline(True) if isinstance(item, tomlkit.items.Array) else item
    return manifest.as_string()
