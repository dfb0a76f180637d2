"""The isolating steps. Every call that only Linux has lives in this package."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from lessons.sandbox.config import Config, Mode, SandboxError
from lessons.sandbox.isolation import advice
from lessons.sandbox.isolation.off import NoIsolation
from lessons.sandbox.processes import fork


class Isolation(Protocol):
    """The steps, in the order in which a run meets them."""

    mode: Mode
    # The numbers of the system calls in which a thread waits for the isolation's answer.
    held_calls: Sequence[int]

    def advise(self, fault: object) -> str:
        """Why a step may have failed so, and how to mend it."""

    def confine_server(self) -> None:
        """Cut the server off from the host, before it imports the SDKs."""

    def server_is_warm(self) -> None:
        """Note how large the warm interpreter is: memory limits count from there."""

    def fork_apart(self, fork: Callable[[], int]) -> int:
        """Call `fork` so that the child sees only its own descendants, where that can be had."""

    def new_cell_folder(self) -> Path:
        """Where a cell keeps its files."""

    def enter_cell(self, folder: Path) -> None: ...

    def lock_examiner(self, folder: Path) -> None: ...

    def make_program_folder(self, folder: Path) -> None: ...

    def lock_program(self, folder: Path) -> None:
        """Leave this process in its folder, with no way out."""

    def discard_cell_folder(self, folder: Path) -> None: ...


def choose(config: Config) -> Isolation:
    """The strongest that the setting allows and that works here."""
    if not config.isolated:
        return NoIsolation(config)
    if sys.platform != "linux":
        raise SandboxError(advice.for_platform(sys.platform))
    from lessons.sandbox.isolation.by_landlock import LandlockIsolation
    from lessons.sandbox.isolation.by_namespaces import NamespaceIsolation

    reasons = []
    for kind in (NamespaceIsolation, LandlockIsolation):
        if config.mode in (Mode.ON, kind.mode):
            isolation = kind(config)
            if not (fault := _fault_in(isolation)):
                return isolation
            reasons.append(isolation.advise(fault))
    raise SandboxError(advice.for_linux(reasons, config.mode))


def _fault_in(isolation: Isolation) -> str:
    """Tries its steps in a child: they cannot be undone, and a host may refuse only a late one."""
    reader, writer = os.pipe()

    def attempt() -> None:
        try:
            isolation.confine_server()
            isolation.server_is_warm()
            isolation.enter_cell(folder := isolation.new_cell_folder())
            isolation.make_program_folder(folder / "start")
            isolation.lock_program(folder / "start")
            os.write(writer, b".")
        except (OSError, SandboxError) as error:
            os.write(writer, str(error).encode(errors="replace"))

    pid = fork(attempt, keep=[writer])
    os.close(writer)
    with os.fdopen(reader, errors="replace") as told:
        outcome = told.read()
    os.waitpid(pid, 0)
    return "" if outcome == "." else outcome or "its process was killed"
