"""Files in a program's folder. Once it has started, any may be replaced by a link or a pipe."""

import os
import stat
from collections.abc import Iterator
from itertools import count
from pathlib import Path

_NO_TRICKS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


def read_plain_file(folder: Path, name: str, most_bytes: int = -1) -> bytes:
    """No link is followed, in any part of the name."""
    *folders, last = name.split("/")
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for part in folders:
            outer, descriptor = descriptor, os.open(part, _NO_TRICKS, dir_fd=descriptor)
            os.close(outer)
        return read_in(descriptor, last, most_bytes)
    finally:
        os.close(descriptor)


def read_in(folder: int, name: str, most_bytes: int) -> bytes:
    descriptor = os.open(name, _NO_TRICKS, dir_fd=folder)
    try:
        about = os.fstat(descriptor)
        if not stat.S_ISREG(about.st_mode):
            raise OSError(0, "it is not an ordinary file")
        return os.read(
            descriptor, about.st_size if most_bytes < 0 else min(about.st_size, most_bytes)
        )
    finally:
        os.close(descriptor)


def walk(folder: Path, most: int, depth: int) -> Iterator[tuple[str, str, int]]:
    """Each file's path and name, with a descriptor of its folder that is open for the moment."""
    seen = count(1)

    def inside(descriptor: int, prefix: str) -> Iterator[tuple[str, str, int]]:
        try:
            with os.scandir(descriptor) as entries:
                for entry in entries:
                    if next(seen) > most or prefix.count("/") > depth:
                        raise OSError(0, "there are too many")
                    if entry.is_dir(follow_symlinks=False):
                        inner = os.open(entry.name, _NO_TRICKS, dir_fd=descriptor)
                        yield from inside(inner, f"{prefix}{entry.name}/")
                    else:
                        yield prefix + entry.name, entry.name, descriptor
        finally:
            os.close(descriptor)

    return inside(os.open(folder, os.O_RDONLY), "")


def write_file(folder: Path, name: str, data: bytes) -> None:
    """Only before the program starts."""
    path = folder / name
    try:
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise ValueError(f"The world does not fit in a run's files: {name}: {error}") from None
