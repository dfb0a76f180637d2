"""The isolating steps. Every call that only Linux has lives in this package."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from lessons.sandbox.config import Config, SandboxError
from lessons.sandbox.isolation.advice import advice_for_platform
from lessons.sandbox.isolation.off import NoIsolation


class Isolation(Protocol):
    """The steps, in the order in which a run meets them."""

    def confine_server(self) -> None:
        """Cut the server off from the host, before it imports the SDKs."""

    def server_is_warm(self) -> None:
        """Note how large the warm interpreter is: memory limits count from there."""

    def fork_apart(self, fork: Callable[[], int]) -> int:
        """Call `fork` so that the child can see and signal only its own descendants."""

    def new_cell_folder(self) -> Path:
        """Where a cell keeps its files."""

    def enter_cell(self, folder: Path) -> None: ...

    def lock_examiner(self, folder: Path) -> None: ...

    def make_program_folder(self, folder: Path) -> None: ...

    def lock_program(self, folder: Path) -> None:
        """Leave this process in its folder, with no way out."""

    def discard_cell_folder(self, folder: Path) -> None: ...


def choose(config: Config) -> Isolation:
    if not config.isolated:
        return NoIsolation(config.limits)
    if sys.platform != "linux":
        raise SandboxError(advice_for_platform(sys.platform))
    from lessons.sandbox.isolation.linux import LinuxIsolation

    return LinuxIsolation(config)
