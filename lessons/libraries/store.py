"""Keeps each library's stubs in a file, which another process writes when it is first wanted."""

import fcntl
import hashlib
import logging
import shutil
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path
from typing import IO

from lessons.libraries.names import LIBRARIES

logger = logging.getLogger(__name__)

_HERE = Path(__file__).parent
_failed: set[Path] = set()


class NoStubs(LookupError):
    """It is not one of the libraries, or its stubs could not be written."""


@cache
def version() -> str:
    """Changes with Python, with any installed package, and with the code that writes stubs."""
    installed = sorted({found.name for place in sys.path for found in Path(place).glob("*-info")})
    code = [file.read_text(encoding="utf-8") for file in sorted(_HERE.glob("*.py"))]
    return hashlib.sha256(repr((sys.version, installed, code)).encode()).hexdigest()[:16]


def gzipped_stubs(folder: Path, library: str) -> bytes | None:
    """None until they are written. It never waits for that."""
    file = folder / version() / f"{library}.json.gz"
    if library not in LIBRARIES or file in _failed:
        raise NoStubs(library)
    if file.exists():
        return file.read_bytes()
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = (folder / "writing.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # One writer for all the web processes.
    except BlockingIOError:
        lock.close()
    else:
        threading.Thread(target=_write, args=(library, file, lock), daemon=True).start()
    return None


def _write(library: str, file: Path, lock: IO[str]) -> None:
    with lock:
        if file.exists():
            return
        for earlier in file.parent.parent.glob("*/"):
            if earlier != file.parent:
                shutil.rmtree(earlier, ignore_errors=True)
        writer = subprocess.run(
            [sys.executable, "-m", "lessons.libraries.writer", library, file],
            cwd=_HERE.parent.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            pass_fds=[lock.fileno()],  # It may outlive this process.
        )
        if writer.returncode:
            _failed.add(file)
            logger.error("The editor's stubs of %s were not written.\n%s", library, writer.stderr)
