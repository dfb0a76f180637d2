"""A small course of tracks that build on one another."""

import tomlkit

from lessons.catalog.folders import TEMPLATE, TrackFolder, find_lesson
from lessons.lab.values.source import LessonSource

FILES = find_lesson(str(TEMPLATE)).files
AFTER = {
    "basics": [],
    "framework": ["basics"],
    "study": ["basics"],
    "documents": ["basics"],
    "servers": ["basics", "framework"],
    "outages": ["basics", "framework", "never-written"],
    "briefs": ["documents", "servers", "outages"],
}


def lesson_source(title, page="A page.", **manifest):
    manifest = tomlkit.dumps({"title": title, **manifest})
    return LessonSource({**FILES, "lesson.toml": manifest, "lesson.md": page})


def track_folder(slug, lessons, **manifest):
    files = {"track.toml": tomlkit.dumps({"title": slug.title(), **manifest})}
    return TrackFolder(slug, files, lessons)


def course_of(after=AFTER):
    """Each track has three lessons, from `basics-1` on."""
    return [
        track_folder(
            slug,
            {f"{slug}-{n}": lesson_source(f"{slug.title()} {n}", order=n) for n in (1, 2, 3)},
            order=order,
            assumes=f"What `{slug}` needs.",
            after=earlier,
        )
        for order, (slug, earlier) in enumerate(after.items())
    ]
