"""Reading a file that a program controls, and may have replaced by a link or a pipe."""

import os
import stat
from pathlib import Path


def read_plain_file(path: Path | str, most_bytes: int = -1) -> bytes:
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "it is not an ordinary file")
        return file.read(most_bytes)
