"""Tells a process that is waiting by its own choice from one that is waiting for the machine."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from lessons.sandbox.isolation import syscalls

# Running or ready to, and waiting for a disk.
_BUSY = (b"R", b"D")
_MOST_BYTES = 4096


class ThreadStates:
    """Make it while /proc is in sight. No sandboxed code may be left with its `descriptors`."""

    def __init__(self, held_calls: Iterable[int]) -> None:
        self._held_calls = tuple(b"%d " % number for number in held_calls)
        self.descriptors = [os.open("/proc", os.O_RDONLY)] if sys.platform == "linux" else []

    def close(self) -> None:
        for descriptor in self.descriptors:
            os.close(descriptor)

    def is_asleep(self, pid: int) -> bool:
        """Where the system does not say, every process is."""
        with suppress(OSError):
            if self.descriptors:
                tasks = f"{self._pid_in_proc(pid)}/task"
                return not any(self._is_busy(f"{tasks}/{each}") for each in self._list(tasks))
        return True

    def _is_busy(self, thread: str) -> bool:
        try:
            state = self._read(f"{thread}/stat").rpartition(b")")[2].split()[0]
            return state in _BUSY or self._is_held(thread)
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return False

    def _is_held(self, thread: str) -> bool:
        """One that waits for the isolation's answer has the state of one that sleeps."""
        if not self._held_calls:
            return False
        return self._read(f"{thread}/syscall").startswith((b"running", *self._held_calls))

    def _pid_in_proc(self, pid: int) -> int:
        """It has another in each pid namespace."""
        pidfd = syscalls.pidfd_open(pid)
        try:
            return int(re.findall(rb"(?m)^Pid:\s+(\S+)", self._read(f"self/fdinfo/{pidfd}"))[0])
        finally:
            os.close(pidfd)

    def _list(self, path: str) -> list[str]:
        descriptor = os.open(path, os.O_RDONLY, dir_fd=self.descriptors[0])
        try:
            return os.listdir(descriptor)  # noqa: PTH208
        finally:
            os.close(descriptor)

    def _read(self, path: str) -> bytes:
        descriptor = os.open(path, os.O_RDONLY, dir_fd=self.descriptors[0])
        try:
            return os.read(descriptor, _MOST_BYTES)
        finally:
            os.close(descriptor)
