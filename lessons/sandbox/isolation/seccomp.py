"""The system calls that sandboxed code may make. All others fail."""

import ctypes
import errno
import os
import signal
import socket
import struct
import termios

from lessons.sandbox.config import SandboxError
from lessons.sandbox.isolation import syscalls
from lessons.sandbox.isolation.advice import advice_for_missing_seccomp

_FILES = """
    access chdir chmod close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2
    fadvise64 fchdir fchmod fchmodat fcntl fdatasync flock fstat fstatfs fsync ftruncate getcwd
    getdents getdents64 link linkat lseek lstat mkdir mkdirat mknod mknodat newfstatat open openat
    pipe pipe2 pread64 preadv pwrite64 pwritev read readlink readlinkat readv rename renameat
    renameat2 rmdir sendfile stat statfs statx symlink symlinkat truncate umask unlink unlinkat
    utimensat write writev
"""
_MEMORY = "brk madvise membarrier mmap mprotect mremap msync munmap"
_WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl
    epoll_pwait epoll_pwait2 epoll_wait eventfd2 futex getitimer gettimeofday nanosleep pause poll
    ppoll pselect6 restart_syscall sched_yield select setitimer time times wait4 waitid
"""
_SELF = """
    exit exit_group getcpu getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getrandom
    getresgid getresuid getrlimit getrusage getsid gettid getuid kill rseq rt_sigpending
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity set_robust_list
    set_tid_address sigaltstack tgkill tkill uname
"""
_SOCKETS = """
    connect getpeername getsockname getsockopt recvfrom recvmsg sendmsg sendto setsockopt shutdown
"""
_LISTENING = "accept accept4 bind listen"
_IOCTLS = (termios.TCGETS, termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX)
_SECCOMP_MODE_FILTER = 2
_INSTRUCTION_BYTES = 8


class Filter:
    """Compiled once in the server, so that a child has only to load it."""

    def __init__(self, *, may_listen: bool) -> None:
        self._code = ctypes.create_string_buffer(code := _compile(may_listen), len(code))

    def load(self) -> None:
        count = len(self._code) // _INSTRUCTION_BYTES
        program = struct.pack("HP", count, ctypes.addressof(self._code))
        syscalls.prctl(syscalls.PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program)


def _compile(may_listen: bool) -> bytes:
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError) as error:
        raise SandboxError(advice_for_missing_seccomp()) from error

    # ENOSYS makes libc fall back from a newer call, such as clone3, to one that we can inspect.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def equal(index: int, value: int) -> object:
        return seccomp.Arg(index, seccomp.EQ, value)

    groups = [_FILES, _MEMORY, _WAITING, _SELF, _SOCKETS, _LISTENING if may_listen else ""]
    for name in " ".join(groups).split():
        add(seccomp.ALLOW, name)
    for request in _IOCTLS:
        add(seccomp.ALLOW, "ioctl", equal(1, request))
    for family in (socket.AF_INET, socket.AF_INET6):
        for protocol in (0, socket.IPPROTO_TCP, socket.IPPROTO_UDP):
            add(seccomp.ALLOW, "socket", equal(0, family), equal(2, protocol))
    add(seccomp.ALLOW, "socketpair", equal(0, socket.AF_UNIX))
    add(seccomp.ALLOW, "prlimit64", equal(0, 0))

    # Threads are allowed and processes are not. ECHILD reads "No child processes".
    thread = syscalls.CLONE_THREAD
    add(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, thread, thread))
    add(seccomp.ERRNO(errno.ECHILD), "clone", seccomp.Arg(0, seccomp.MASKED_EQ, thread, 0))
    for name in ("fork", "vfork", "execve", "execveat"):
        add(seccomp.ERRNO(errno.ECHILD), name)

    # SIGXCPU shows where a runaway program was, so changing its handler does nothing.
    add(seccomp.ALLOW, "rt_sigaction", seccomp.Arg(0, seccomp.NE, signal.SIGXCPU))
    add(seccomp.ERRNO(0), "rt_sigaction", equal(0, signal.SIGXCPU))

    with os.fdopen(syscalls.call("memfd_create", b"filter", 0), "w+b") as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()
