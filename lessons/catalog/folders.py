"""Lesson folders: `<course>/<track>/<lesson>/`. Reading and writing them needs no database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from django.core.validators import slug_re

from lessons.lab.source import LessonError, LessonSource, TrackManifest, parse_manifest

BUNDLED_COURSE = Path(__file__).parents[1] / "course"
MAX_FILE_KIB = 256
MAX_SLUG_CHARS = 50
_SUFFIXES = (".md", ".py", ".sql", ".toml")
_PROGRAM_FOLDERS = ("mistakes", "others")


@dataclass(frozen=True)
class TrackFolder:
    slug: str
    files: Mapping[str, str]
    lessons: Mapping[str, LessonSource]


def read_course(folder: Path) -> list[TrackFolder]:
    tracks = [_read_track(path.parent) for path in sorted(folder.glob("[!.]*/track.toml"))]
    if not tracks:
        raise LessonError(f"{folder}: no folder in it has a track.toml")
    slugs = [slug for track in tracks for slug in track.lessons]
    if repeated := sorted({slug for slug in slugs if slugs.count(slug) > 1}):
        raise LessonError(f"{folder}: two tracks have a lesson named {repeated[0]}")
    return tracks


def find_lesson(name: str) -> LessonSource:
    """A bundled lesson by its slug, or any lesson by its folder."""
    bundled = {path.parent.name: path.parent for path in BUNDLED_COURSE.glob("*/*/lesson.toml")}
    folder = bundled.get(name.strip().lower()) or Path(name).resolve()
    if not (folder / "lesson.toml").is_file():
        known = ", ".join(sorted(bundled))
        raise LessonError(f"{name} is neither a lesson's folder nor one of: {known}")
    in_track = (folder.parent / "track.toml").is_file()
    return _read_lesson(folder, _read_files(folder.parent) if in_track else {})


def write_course(folder: Path, tracks: Iterable[TrackFolder]) -> None:
    for track in tracks:
        files = dict(track.files)
        for slug, lesson in track.lessons.items():
            files |= {f"{slug}/{name}": text for name, text in lesson.own_files.items()}
        for name, text in files.items():
            path = folder / track.slug / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


def _read_track(folder: Path) -> TrackFolder:
    files = _read_files(folder)
    parse_manifest(TrackManifest, str(folder / "track.toml"), files["track.toml"])
    lessons = [path.parent for path in sorted(folder.glob("[!.]*/lesson.toml"))]
    return TrackFolder(
        _slug(folder), files, {_slug(path): _read_lesson(path, files) for path in lessons}
    )


def _read_lesson(folder: Path, track_files: Mapping[str, str]) -> LessonSource:
    files = _read_files(folder)
    for name in _PROGRAM_FOLDERS:
        files |= {f"{name}/{file}": text for file, text in _read_files(folder / name).items()}
    lesson = LessonSource.of(files, track_files)
    try:
        lesson.validate()
    except LessonError as error:
        raise LessonError(f"{folder}/{error}") from error
    return lesson


def _read_files(folder: Path) -> dict[str, str]:
    paths = sorted(folder.glob("[!.]*"))
    return {path.name: _read(path) for path in paths if path.suffix in _SUFFIXES and path.is_file()}


def _read(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_KIB * 1024:
        raise LessonError(f"{path}: the file is over the limit of {MAX_FILE_KIB} KiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LessonError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise LessonError(f"{path}: the file holds a NUL character; save it as UTF-8")
    return text


def _slug(folder: Path) -> str:
    if not slug_re.match(folder.name) or len(folder.name) > MAX_SLUG_CHARS:
        raise LessonError(
            f"{folder}: a folder's name is up to {MAX_SLUG_CHARS} letters, digits, - and _"
        )
    return folder.name
