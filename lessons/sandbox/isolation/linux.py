"""Isolation by namespaces, resource limits, Landlock and seccomp. See docs/sandbox.md."""

import os
import platform
import resource
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from lessons.sandbox.config import MIB, Config, SandboxError
from lessons.sandbox.isolation import huge_pages, landlock, rlimits, root, syscalls
from lessons.sandbox.isolation.advice import advice_for_linux, kernel_is_too_old
from lessons.sandbox.isolation.seccomp import Filter
from lessons.sandbox.isolation.syscalls import (
    CLONE_NEWIPC,
    CLONE_NEWNET,
    CLONE_NEWNS,
    CLONE_NEWPID,
    CLONE_NEWUSER,
    CLONE_NEWUTS,
)

NOBODY = 65534
_OWN_WORLD = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS
_EXAMINER_MEMORY_MIB = 512


class LinuxIsolation:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.limits = config.limits
        self._examiner_filter = Filter(may_listen=True)
        self._program_filter = Filter(may_listen=False)

    def confine_server(self) -> None:
        if kernel_is_too_old(platform.release()):
            raise SandboxError(advice_for_linux("the kernel is too old"))
        try:
            as_root = os.geteuid() == 0
            _unshare_as_root() if as_root else _unshare_as_user()
            _continue_as_init()
            self._statm = os.open("/proc/self/statm", os.O_RDONLY)
            self._maps = os.open("/proc/self/maps", os.O_RDONLY)
            root.build_and_enter(self.config.private_paths)
            socket.sethostname("sandbox")
            syscalls.raise_loopback()
            if as_root:
                _become_nobody()
            syscalls.keep_capabilities(syscalls.CAP_SYS_ADMIN, syscalls.CAP_NET_ADMIN)
            syscalls.prctl(syscalls.PR_SET_PDEATHSIG, signal.SIGKILL)
        except OSError as error:
            raise SandboxError(advice_for_linux(error)) from error

    def server_is_warm(self) -> None:
        with os.fdopen(self._maps, errors="replace") as maps:
            huge_pages.gather(maps)
        with os.fdopen(self._statm, "rb") as statm:
            self._warm_bytes = int(statm.read().split()[0]) * resource.getpagesize()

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
        syscalls.unshare(_OWN_WORLD)
        syscalls.raise_loopback()
        # Room for the examiner's copy of a shop, and for what recovering its journal writes.
        syscalls.mount_tmpfs(folder, 4 * self.limits.files_mib * MIB)

    def lock_examiner(self, folder: Path) -> None:
        rlimits.lower(resource.RLIMIT_CORE, 0)
        self._lock(folder, _EXAMINER_MEMORY_MIB, self._examiner_filter)

    def make_program_folder(self, folder: Path) -> None:
        folder.mkdir()
        syscalls.mount_tmpfs(folder, self.limits.files_mib * MIB)

    def lock_program(self, folder: Path) -> None:
        os.setsid()  # Or kill(0, ...) would reach the examiner across the pid namespace.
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
        rlimits.lower(resource.RLIMIT_AS, self._warm_bytes + memory_mib * MIB)
        syscalls.keep_capabilities()
        syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
        landlock.write_only_in(folder)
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


def _become_nobody() -> None:
    # The host's root ignores the thread limit, and reads root's files without any capability.
    syscalls.prctl(syscalls.PR_SET_KEEPCAPS, 1)
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, NOBODY)
    os.setresuid(NOBODY, NOBODY, NOBODY)
