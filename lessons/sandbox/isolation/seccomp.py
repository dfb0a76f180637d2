"""The system calls that sandboxed code may make. All others fail."""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import stat
import struct
import termios
from typing import Any

from lessons.sandbox.config import SandboxError
from lessons.sandbox.isolation import advice, landlock, syscalls

THREAD_CALL = "clone"

_FILES = """
    access chdir close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2
    fadvise64 fchdir flock fstat fstatfs ftruncate getcwd getdents getdents64 lseek lstat newfstatat
    pipe pipe2 pread64 preadv pwrite64 pwritev read readlink readlinkat readv rename renameat
    renameat2 rmdir sendfile stat statfs statx unlink unlinkat write writev
"""
# Landlock does not govern the first five, and the others make files that are hard to account for.
_OWN_FILES_ONLY = """
    chmod fchmod fchmodat fchmodat2 utimensat link linkat mknod mknodat symlink symlinkat
"""
_MEMORY = "brk madvise membarrier mmap mprotect mremap msync munmap"
_WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl
    epoll_pwait epoll_pwait2 epoll_wait eventfd2 futex getitimer gettimeofday nanosleep pause poll
    ppoll pselect6 restart_syscall sched_yield select setitimer time times wait4 waitid
"""
_SELF = """
    exit exit_group getcpu getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getrandom
    getresgid getresuid getrlimit getrusage getsid gettid getuid rseq rt_sigpending rt_sigprocmask
    rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity set_robust_list set_tid_address
    sigaltstack uname
"""
_CONNECTED_SOCKETS = "getpeername getsockname getsockopt recvfrom recvmsg setsockopt shutdown"
_IOCTLS = (termios.TCGETS, termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX)
# Not F_SETOWN, which has the kernel signal another process.
_FCNTLS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD),
    *(fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),
)
_SOCKET_TYPE_BITS = 0xF
# Stands for the pid of whichever process loads the filter. No real one is so large.
_OWN_PID = 0x7EADBEEF
_MODE_FILTER, _SET_MODE_FILTER, _NEW_LISTENER = 2, 1, 1 << 3
_INSTRUCTION_BYTES = 8


class Filter:
    """Compiled once in the server, so that a child has only to load it."""

    def __init__(self, *, is_examiner: bool, shares_files: bool) -> None:
        """`shares_files` is for a process that sees the host's own paths."""
        # ENOSYS makes libc fall back from a newer call, such as clone3, to one that we can inspect.
        rules = _Rules(otherwise=errno.ENOSYS)
        rules.allow(f"{_FILES} {_MEMORY} {_WAITING} {_SELF}")
        for request in _IOCTLS:
            rules.allow("ioctl", rules.equal(1, request))
        for command in _FCNTLS:
            rules.allow("fcntl", rules.equal(1, command))
        if shares_files:
            _guard_the_hosts_files(rules)
        else:
            rules.allow(
                f"{_OWN_FILES_ONLY} fdatasync fsync mkdir mkdirat open openat truncate umask"
            )
        _allow_no_network(rules, is_examiner)
        _allow_no_other_process(rules)
        self._code = rules.compiled()

    def load(self) -> None:
        code = self._code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        buffer = ctypes.create_string_buffer(code, len(code))
        syscalls.prctl(syscalls.PR_SET_SECCOMP, _MODE_FILTER, _program(buffer))


def listen_for_threads() -> int:
    """From now on, this process's descendants ask at this descriptor before they start one."""
    rules = _Rules(otherwise=None)
    rules.ask_about(THREAD_CALL, rules.masked(0, syscalls.CLONE_THREAD, syscalls.CLONE_THREAD))
    buffer = ctypes.create_string_buffer(code := rules.compiled(), len(code))
    number = rules.number_of("seccomp")
    return syscalls.call("syscall", number, _SET_MODE_FILTER, _NEW_LISTENER, _program(buffer))


def number_of(call: str) -> int:
    return _Rules(otherwise=None).number_of(call)


def _program(code: "ctypes.Array[ctypes.c_char]") -> bytes:
    return struct.pack("HP", len(code) // _INSTRUCTION_BYTES, ctypes.addressof(code))


def _guard_the_hosts_files(rules: "_Rules") -> None:
    rules.answer(errno.EPERM, _OWN_FILES_ONLY)
    # Nothing here outlives its run, so waiting for the disk would only slow it and its neighbours.
    rules.answer(0, "fdatasync fsync")
    # The monitor must be able to enter every folder.
    rules.allow("mkdir", rules.masked(1, stat.S_IRWXU, stat.S_IRWXU))
    rules.allow("mkdirat", rules.masked(2, stat.S_IRWXU, stat.S_IRWXU))
    rules.allow("umask", rules.masked(0, stat.S_IRWXU, 0))
    if landlock.version() >= landlock.GUARDS_TRUNCATING:
        rules.allow("truncate")
    else:
        rules.answer(errno.EACCES, "truncate")
    # Before that version, O_TRUNC empties any file that may be opened, even if only to read.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.allow(name, rules.masked(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        for access in (os.O_WRONLY, os.O_RDWR):
            rules.allow(name, rules.masked(flags, os.O_ACCMODE, access))


def _allow_no_network(rules: "_Rules", is_examiner: bool) -> None:
    rules.allow(_CONNECTED_SOCKETS)
    rules.answer(errno.ENETUNREACH, "socket connect bind listen")
    rules.allow("sendto", rules.equal(4, 0))
    # A pair of datagram sockets could send to any path.
    is_a_stream = rules.masked(1, _SOCKET_TYPE_BITS, socket.SOCK_STREAM)
    rules.allow("socketpair", rules.equal(0, socket.AF_UNIX), is_a_stream)
    # A program that could send descriptors could keep files in a socket, where none counts them.
    if is_examiner:
        rules.allow("sendmsg")


def _allow_no_other_process(rules: "_Rules") -> None:
    rules.allow("prlimit64", rules.equal(0, 0))
    rules.allow("kill tgkill", rules.equal(0, _OWN_PID))
    rules.answer(errno.ESRCH, "kill tgkill", rules.unequal(0, _OWN_PID))

    # Threads are allowed and processes are not. ECHILD reads "No child processes".
    # A thread with descriptors of its own could hold files where none counts them.
    thread = syscalls.CLONE_THREAD | syscalls.CLONE_FILES
    rules.allow("clone", rules.masked(0, thread, thread))
    rules.answer(errno.ECHILD, "clone", rules.masked(0, thread, 0))
    rules.answer(errno.ECHILD, "fork vfork execve execveat")

    # SIGXCPU shows where a runaway program was, so changing its handler does nothing.
    rules.allow("rt_sigaction", rules.unequal(0, signal.SIGXCPU))
    rules.answer(0, "rt_sigaction", rules.equal(0, signal.SIGXCPU))


class _Rules:
    """Each method takes the names of calls in one text, and skips those that this machine lacks."""

    def __init__(self, otherwise: int | None) -> None:
        """Other calls fail with this error, or with None are allowed."""
        try:
            import pyseccomp
        except (RuntimeError, OSError) as error:
            raise SandboxError(advice.for_missing_seccomp()) from error
        self._library: Any = pyseccomp
        default = pyseccomp.ALLOW if otherwise is None else pyseccomp.ERRNO(otherwise)
        self._filter = pyseccomp.SyscallFilter(default)

    def allow(self, names: str, *conditions: object) -> None:
        self._add(self._library.ALLOW, names, conditions)

    def answer(self, error: int, names: str, *conditions: object) -> None:
        self._add(self._library.ERRNO(error), names, conditions)

    def ask_about(self, names: str, *conditions: object) -> None:
        self._add(self._library.NOTIFY, names, conditions)

    def equal(self, argument: int, value: int) -> object:
        return self._library.Arg(argument, self._library.EQ, value)

    def unequal(self, argument: int, value: int) -> object:
        return self._library.Arg(argument, self._library.NE, value)

    def masked(self, argument: int, mask: int, value: int) -> object:
        return self._library.Arg(argument, self._library.MASKED_EQ, mask, value)

    def number_of(self, name: str) -> int:
        return int(self._library.resolve_syscall(self._library.Arch.NATIVE, name))

    def compiled(self) -> bytes:
        with os.fdopen(syscalls.call("memfd_create", b"filter", 0), "w+b") as file:
            self._filter.export_bpf(file)
            file.seek(0)
            return file.read()

    def _add(self, action: int, names: str, conditions: tuple[object, ...]) -> None:
        for name in names.split():
            if self.number_of(name) >= 0:
                self._filter.add_rule(action, name, *conditions)
