"""Isolation by namespaces, resource limits, Landlock and seccomp. See docs/sandbox.md."""

import os
import platform
import resource
import socket
from collections.abc import Callable, Sequence
from pathlib import Path

from lessons.sandbox.config import MIB, Config, Mode, SandboxError
from lessons.sandbox.isolation import advice, landlock, rlimits, root, syscalls
from lessons.sandbox.isolation.memory import WarmMemory
from lessons.sandbox.isolation.seccomp import Filter
from lessons.sandbox.isolation.syscalls import (
    CLONE_NEWIPC,
    CLONE_NEWNET,
    CLONE_NEWNS,
    CLONE_NEWPID,
    CLONE_NEWUSER,
    CLONE_NEWUTS,
    NOBODY,
)

_OWN_WORLD = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS


class NamespaceIsolation:
    mode = Mode.NAMESPACES
    held_calls: Sequence[int] = ()

    def __init__(self, config: Config) -> None:
        self.config = config
        self.limits = config.limits
        self._examiner_filter = Filter(is_examiner=True, shares_files=False)
        self._program_filter = Filter(is_examiner=False, shares_files=False)

    def advise(self, fault: object) -> str:
        return advice.for_namespaces(fault)

    def confine_server(self) -> None:
        if advice.is_too_old_for_namespaces(platform.release()):
            raise SandboxError("the kernel is too old")
        as_root = os.geteuid() == 0
        _unshare_as_root() if as_root else _unshare_as_user()
        _continue_as_init()
        self._memory = WarmMemory()
        root.build_and_enter(self.config.private_paths)
        socket.sethostname("sandbox")
        syscalls.raise_loopback()  # For warming up. No run can make a socket.
        if as_root:
            # The host's root ignores the thread limit, and reads root's files with no capability.
            syscalls.prctl(syscalls.PR_SET_KEEPCAPS, 1)
            syscalls.become_nobody()
        syscalls.keep_capabilities(syscalls.CAP_SYS_ADMIN)
        syscalls.die_with_parent()

    def server_is_warm(self) -> None:
        self._memory.settle()

    def fork_apart(self, fork: Callable[[], int]) -> int:
        syscalls.unshare(CLONE_NEWPID)
        try:
            return fork()
        finally:
            # Until it returns to its own namespace, a process can start no thread or other child.
            myself = syscalls.pidfd_open(os.getpid())
            syscalls.call("setns", myself, CLONE_NEWPID)
            os.close(myself)

    def new_cell_folder(self) -> Path:
        return root.CELL

    def enter_cell(self, folder: Path) -> None:
        syscalls.unshare(CLONE_NEWNS)
        syscalls.mount_tmpfs(folder, rlimits.EXAMINER_FOLDERS * self.limits.files_mib * MIB)

    def lock_examiner(self, folder: Path) -> None:
        rlimits.limit_examiner(self.limits)
        self._lock(folder, rlimits.EXAMINER_MEMORY_MIB, self._examiner_filter)

    def make_program_folder(self, folder: Path) -> None:
        folder.mkdir()
        syscalls.mount_tmpfs(folder, self.limits.files_mib * MIB)

    def lock_program(self, folder: Path) -> None:
        syscalls.unshare(CLONE_NEWNS)
        syscalls.bind(folder, root.PROGRAM_FOLDER)
        syscalls.detach(root.CELL)
        rlimits.limit_program(self.limits)
        self._lock(root.PROGRAM_FOLDER, self.limits.memory_mib, self._program_filter)

    def discard_cell_folder(self, folder: Path) -> None:
        """Nothing to do: the folder went with the cell's mount namespace."""

    def _lock(self, folder: Path, memory_mib: int, calls: Filter) -> None:
        os.chdir(folder)
        # Threads are counted for each user namespace, so that no run uses up another's.
        syscalls.unshare(CLONE_NEWUSER)
        rlimits.lower(resource.RLIMIT_NPROC, self.limits.threads)
        self._memory.allow_more(memory_mib)
        syscalls.keep_capabilities()
        syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
        if landlock.version():
            landlock.restrict({Path("/"): landlock.READ}, writable=folder)
        calls.load()


def _unshare_as_user() -> None:
    uid, gid = os.geteuid(), os.getegid()
    syscalls.unshare(CLONE_NEWUSER | CLONE_NEWPID | _OWN_WORLD)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{NOBODY} {uid} 1")
    Path("/proc/self/gid_map").write_text(f"{NOBODY} {gid} 1")


def _unshare_as_root() -> None:
    """Map root, to reach libraries in root's own folders, and nobody, to become afterwards.

    Only a process outside the new namespace may map two users, hence the helper.
    """
    maps = [Path(f"/proc/{os.getpid()}/{name}") for name in ("uid_map", "gid_map")]
    wait, go = os.pipe()
    if not (helper := os.fork()):
        try:
            os.close(go)
            os.read(wait, 1)
            for path in maps:
                path.write_text(f"0 0 1\n{NOBODY} {NOBODY} 1")
            os._exit(0)
        finally:
            os._exit(1)
    try:
        syscalls.unshare(CLONE_NEWUSER | CLONE_NEWPID | _OWN_WORLD)
    finally:
        os.close(wait)
        os.close(go)
        status = os.waitpid(helper, 0)[1]
    if status:
        raise PermissionError(f"user {NOBODY} cannot be mapped; run the site as an ordinary user")


def _continue_as_init() -> None:
    """Carry on as the first process of the new pid namespace, whose end ends every run."""
    if server := os.fork():
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        os._exit(1 if os.waitpid(server, 0)[1] else 0)
