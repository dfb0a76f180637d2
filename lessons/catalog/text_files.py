"""Reading text files from disk, with a fault that names the file and its line."""

import os
from collections.abc import Iterator
from pathlib import Path

from lessons.lab.values.manifests import LessonError
from lessons.sandbox.config import KIB

MAX_FILE_KIB = 256
# These must be text. Any other file is taken as text unless it holds a NUL, as an image does.
_TEXT = (".py", ".md", ".txt", ".sql", ".toml", ".json", ".jsonl", ".csv", ".yaml", ".yml")


def read_text(path: Path, most_kib: int = MAX_FILE_KIB) -> str:
    if path.stat().st_size > most_kib * KIB:
        raise LessonError(f"{path}: the file is over the limit of {most_kib} KiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LessonError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LessonError(f"{path}: line {line} holds a NUL character; save the file as UTF-8")
    return text


def text_files_in(folder: Path) -> Iterator[Path]:
    """At any depth. What is hidden, and what Python or an editor left there, is passed over."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith((".", "__pycache__")) or (here / name / "pyvenv.cfg").exists())
        )
        paths = (here / name for name in sorted(names) if name[0] != "." and name[-1] != "~")
        yield from filter(_is_text, paths)


def _is_text(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _TEXT or b"\0" not in file.read(8 * KIB)
