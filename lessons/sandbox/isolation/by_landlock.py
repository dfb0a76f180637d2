"""Isolation that needs no privilege: Landlock, seccomp and a monitor. See docs/sandbox.md."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lessons.sandbox.config import MAX_STARTS, Config, Mode, SandboxError
from lessons.sandbox.isolation import advice, landlock, monitor, paths, rlimits, syscalls
from lessons.sandbox.isolation.memory import WarmMemory
from lessons.sandbox.isolation.seccomp import THREAD_CALL, Filter, number_of


class LandlockIsolation:
    mode = Mode.LANDLOCK

    def __init__(self, config: Config) -> None:
        self.config = config
        self.limits = config.limits
        self.held_calls: Sequence[int] = [number_of(THREAD_CALL)]
        self._examiner_filter = Filter(is_examiner=True, shares_files=True)
        self._program_filter = Filter(is_examiner=False, shares_files=True)

    def advise(self, fault: object) -> str:
        return advice.for_landlock(fault)

    def confine_server(self) -> None:
        """The server's own fence leaves out what is private. Each run's is then a short list."""
        landlock.require()
        rules = paths.rules(self.config.private_paths)
        libraries = paths.outermost(rules)
        temporary = Path(tempfile.gettempdir()).resolve()
        if any(map(temporary.is_relative_to, libraries)):
            raise SandboxError("every run could read the temporary folder")
        _give_up_privilege(libraries, temporary)
        self._monitor = monitor.start(temporary, self.limits)
        self._memory = WarmMemory()
        self._libraries = {path: _reading(path) for path in libraries}
        readable = {Path("/proc"): landlock.READ, **dict(_around_the_hidden(rules))}
        landlock.restrict(readable, writable=self._monitor.folder)
        if paths.PROJECT not in paths.site_folders():
            # Its files can still be found, so importing one would fail in a puzzling way.
            sys.path[:] = [entry for entry in sys.path if Path(entry) != paths.PROJECT]

    def server_is_warm(self) -> None:
        self._memory.settle()

    def fork_apart(self, fork: Callable[[], int]) -> int:
        return fork()

    def new_cell_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self._monitor.folder))

    def enter_cell(self, folder: Path) -> None:
        syscalls.die_with_parent()

    def lock_examiner(self, folder: Path) -> None:
        rlimits.limit_examiner(self.limits)
        self._monitor.watch(folder, shares=rlimits.EXAMINER_FOLDERS + MAX_STARTS)
        self._lock(folder, rlimits.EXAMINER_MEMORY_MIB, self._examiner_filter)

    def make_program_folder(self, folder: Path) -> None:
        folder.mkdir()

    def lock_program(self, folder: Path) -> None:
        syscalls.die_with_parent()
        rlimits.limit_program(self.limits)
        self._monitor.watch(folder, shares=1)
        self._lock(folder, self.limits.memory_mib, self._program_filter)

    def discard_cell_folder(self, folder: Path) -> None:
        self._monitor.remove(folder)

    def _lock(self, folder: Path, memory_mib: int, calls: Filter) -> None:
        os.chdir(folder)
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
        self._memory.allow_more(memory_mib)
        landlock.restrict(self._libraries, writable=folder)
        calls.load()


def _give_up_privilege(libraries: Iterable[Path], temporary: Path) -> None:
    """Root stays root, with no capability, where `nobody` could not import or write."""
    if os.geteuid() == 0 and _is_open_to_all(libraries, temporary):
        with suppress(OSError):  # A container's root may be unable to change.
            syscalls.become_nobody()
    syscalls.keep_capabilities()
    syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
    # A change of user turns this off, and the monitor could then not see a run's open files.
    syscalls.prctl(syscalls.PR_SET_DUMPABLE, 1)
    os.umask(0o077)


def _is_open_to_all(libraries: Iterable[Path], temporary: Path) -> bool:
    needs = {parent: stat.S_IXOTH for path in (*libraries, temporary) for parent in path.parents}
    needs |= {**dict.fromkeys(libraries, stat.S_IROTH), temporary: stat.S_IWOTH}
    return all(path.stat().st_mode & bit for path, bit in needs.items())


def _around_the_hidden(rules: dict[Path, bool]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a folder with something hidden is allowed entry by entry."""
    holders = {
        parent for path, is_shown in rules.items() if not is_shown for parent in path.parents
    }
    waiting = [path for path, is_shown in rules.items() if is_shown]
    while waiting:
        if (path := waiting.pop()) not in holders:
            yield path, _reading(path)
            continue
        yield path, landlock.LIST  # Importing needs it.
        # A rule on a link would be a rule on whatever it leads to.
        waiting += [each for each in path.iterdir() if each not in rules and not each.is_symlink()]


def _reading(path: Path) -> int:
    return landlock.READ if path.is_dir() else landlock.READ_FILE
