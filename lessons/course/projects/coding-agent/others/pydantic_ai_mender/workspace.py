"""The files that the agent may see, which are settled before it begins."""

import os
import threading
from pathlib import Path

from pydantic_ai import ModelRetry


class Workspace:
    def __init__(self, folder: str):
        self.top = os.path.realpath(folder)
        # Pydantic AI runs the calls of one reply side by side.
        self.lock = threading.Lock()
        self.before = {}
        for inner, folders, names in os.walk(self.top):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(inner, name) for name in names if not name.startswith(".")):
                if not path.is_symlink():
                    self.before[path.relative_to(self.top).as_posix()] = path.read_bytes()

    def text_of(self, name: str) -> str:
        if name not in self.before:
            raise ModelRetry(f"The repository has no file {name!r}.")
        return Path(self.top, name).read_bytes().decode(errors="surrogateescape")

    def swap(self, name: str, before: str, after: str) -> None:
        *folders, last = name.casefold().split("/")
        if "tests" in folders or last.startswith("test"):
            raise ModelRetry("Tests are read-only.")
        with self.lock:
            pieces = self.text_of(name).split(before) if before else []
            if len(pieces) != 2:
                raise ModelRetry("Quote a piece that the file has exactly once.")
            Path(self.top, name).write_bytes(after.join(pieces).encode(errors="surrogateescape"))

    def changed(self) -> list[str]:
        return [n for n, data in self.before.items() if Path(self.top, n).read_bytes() != data]
