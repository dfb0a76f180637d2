"""SANDBOX=off: the same steps, with nothing isolated. Time and file-size limits still hold."""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from lessons.sandbox.config import Config, Mode
from lessons.sandbox.isolation import rlimits


class NoIsolation:
    mode = Mode.OFF
    held_calls: Sequence[int] = ()

    def __init__(self, config: Config) -> None:
        self.limits = config.limits

    def advise(self, fault: object) -> str:
        return str(fault)

    def confine_server(self) -> None:
        pass

    def server_is_warm(self) -> None:
        pass

    def fork_apart(self, fork: Callable[[], int]) -> int:
        return fork()

    def new_cell_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="agent-tutor-run-"))

    def enter_cell(self, folder: Path) -> None:
        pass

    def lock_examiner(self, folder: Path) -> None:
        os.chdir(folder)

    def make_program_folder(self, folder: Path) -> None:
        folder.mkdir()

    def lock_program(self, folder: Path) -> None:
        os.chdir(folder)
        rlimits.limit_program(self.limits)

    def discard_cell_folder(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
