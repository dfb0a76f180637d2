"""Files in a program's folder. Once it has started, any may be replaced by a link or a pipe."""

import os
import stat
from pathlib import Path

_NO_TRICKS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


def read_plain_file(folder: Path, name: str, most_bytes: int = -1) -> bytes:
    """No link is followed, in any part of the name."""
    descriptor = os.open(folder, os.O_RDONLY)
    for part in name.split("/"):
        try:
            inner = os.open(part, _NO_TRICKS, dir_fd=descriptor)
        finally:
            os.close(descriptor)
        descriptor = inner
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(0, "it is not an ordinary file")
        with os.fdopen(descriptor, "rb", closefd=False) as file:
            return file.read(most_bytes)
    finally:
        os.close(descriptor)


def write_file(folder: Path, name: str, data: bytes) -> None:
    """Only before the program starts."""
    path = folder / name
    try:
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise ValueError(f"The world does not fit in a run's files: {name}: {error}") from None
