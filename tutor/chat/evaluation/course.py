from lessons.catalog.folders import BUNDLED_COURSE, read_course, read_glossary
from lessons.lab.values.manifests import TrackManifest, parse_manifest
from lessons.reference.glossary import Glossary
from lessons.reference.search import Index


def bundled_course(track: str | None = None) -> Index:
    """Its lessons are in the order that learners take them."""
    lessons = {
        (place.order, lesson.manifest.order, slug): lesson
        for folder in read_course(BUNDLED_COURSE)
        if track in (None, folder.slug)
        for place in [parse_manifest(TrackManifest, "track.toml", folder.files["track.toml"])]
        for slug, lesson in folder.lessons.items()
    }
    in_order = {key[2]: lessons[key] for key in sorted(lessons)}
    return Index(in_order, Glossary(read_glossary(BUNDLED_COURSE)))
