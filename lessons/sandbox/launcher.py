"""Starts learners' programs for an examiner.

The launcher is forked before the examiner receives its job. So it has never held the lesson,
and neither has any program that it forks.
"""

import os
import signal
import socket
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn, Protocol

from lessons.sandbox.config import MAX_STARTS, MIB, SandboxError
from lessons.sandbox.frames import Channel, Frame
from lessons.sandbox.isolation import Isolation
from lessons.sandbox.isolation.thread_states import ThreadStates
from lessons.sandbox.processes import cpu_seconds, fork

INTERRUPT = signal.SIGXCPU  # The kernel sends the same one at the CPU limit.
_PROGRAM_FRAME_BYTES = 1 * MIB
_SOCKETS = 5


class Runner(Protocol):
    """What a program's process does, before it is isolated and after."""

    def prepare(self, stacks: int, connector: socket.socket) -> None: ...

    def run(self, channel: Channel, clock: socket.socket) -> NoReturn:
        """Its first frame says that it is ready, and names its `folder`."""


@dataclass(frozen=True)
class Process:
    """The examiner's hold on an isolated process that is waiting for a program, or running one."""

    pid: int
    folder: Path
    # The same folder, as the process itself sees it.
    own_folder: str
    channel: Channel
    output: socket.socket
    stacks: socket.socket
    connector: socket.socket
    clock: Channel

    def close(self) -> None:
        for each in (self.channel, self.output, self.stacks, self.connector, self.clock):
            each.close()


@dataclass(frozen=True)
class Activity:
    cpu_seconds: float
    # No thread of it wants a core or a disk.
    is_asleep: bool


@dataclass(frozen=True)
class Exit:
    code: int  # Negative for a signal, as in `subprocess`.
    cpu_seconds: float


class Launcher:
    """The examiner's side. Creating it forks the other."""

    def __init__(
        self, isolation: Isolation, runner: Runner, folder: Path, states: ThreadStates
    ) -> None:
        ours, theirs = socket.socketpair()
        serve = partial(_serve, theirs, isolation, runner, folder, states)
        isolation.fork_apart(lambda: fork(serve, keep=[theirs.fileno(), *states.descriptors]))
        states.close()
        theirs.close()
        self._channel = Channel(ours)
        self._prepared: Process | None = None

    def prepare(self) -> None:
        """Fork and isolate the next process now, while nobody is waiting for it."""
        self._prepared = self.take()

    def take(self, after: Process | None = None) -> Process:
        """One that comes `after` another, which must have been ended, has the same folder."""
        if self._prepared and not after:
            process, self._prepared = self._prepared, None
            return process
        ours, theirs = zip(*(socket.socketpair() for _ in range(_SOCKETS)), strict=True)
        control, output, stacks, connector, clock = ours
        request = {"do": "fork", "folder": after.folder.name if after else None}
        answer = self._ask(request, [end.fileno() for end in theirs])
        for end in theirs:
            end.close()
        channel = Channel(control, _PROGRAM_FRAME_BYTES)
        try:
            own_folder = channel.receive()["folder"]
        except EOFError:
            reason = output.recv(65536).decode(errors="replace")
            raise SandboxError(f"A program's process could not be isolated:\n{reason}") from None
        pid, folder = answer["pid"], Path(answer["folder"])
        ticks = Channel(clock, _PROGRAM_FRAME_BYTES)
        return Process(pid, folder, own_folder, channel, output, stacks, connector, ticks)

    def interrupt(self, process: Process) -> None:
        """Make the process write where it is to its `stacks`."""
        self._ask({"do": "interrupt", "pid": process.pid})

    def activity(self, process: Process) -> Activity:
        return Activity(**self._ask({"do": "measure", "pid": process.pid}))

    def is_idle(self, process: Process) -> bool:
        """Whether all its threads were asleep at one moment."""
        return bool(self._ask({"do": "look", "pid": process.pid})["is_idle"])

    def end(self, process: Process) -> Exit:
        return Exit(**self._ask({"do": "end", "pid": process.pid}))

    def _ask(self, request: Frame, descriptors: list[int] | None = None) -> Frame:
        socket.send_fds(self._channel.socket, [b"."], descriptors or [])
        self._channel.send(request)
        answer = self._channel.receive()
        if "refused" in answer:
            raise SandboxError(answer["refused"])
        return answer


def _serve(
    connection: socket.socket,
    isolation: Isolation,
    runner: Runner,
    cell: Path,
    states: ThreadStates,
) -> None:
    channel = Channel(connection)
    started: list[int] = []
    folders: dict[str, Path] = {}
    while True:
        marker, descriptors, _, _ = socket.recv_fds(connection, 1, _SOCKETS)
        if not marker:
            return
        match channel.receive():
            case {"do": "fork", "folder": name} if len(started) < MAX_STARTS:
                if not (folder := folders.get(name)):
                    folder = cell / f"start-{len(started) + 1}"
                    isolation.make_program_folder(folders.setdefault(folder.name, folder))
                started.append(_fork_program(isolation, runner, folder, descriptors))
                channel.send({"pid": started[-1], "folder": str(folder)})
            case {"do": "interrupt", "pid": pid} if pid in started:
                os.kill(pid, INTERRUPT)
                os.kill(pid, signal.SIGCONT)
                channel.send({})
            case {"do": "measure", "pid": pid} if pid in started:
                channel.send({"cpu_seconds": cpu_seconds(pid), "is_asleep": states.is_asleep(pid)})
            case {"do": "look", "pid": pid} if pid in started:
                channel.send({"is_idle": _is_idle(pid, states)})
            case {"do": "end", "pid": pid} if pid in started:
                os.kill(pid, signal.SIGKILL)
                _, status, usage = os.wait4(pid, 0)
                spent = usage.ru_utime + usage.ru_stime
                channel.send({"code": os.waitstatus_to_exitcode(status), "cpu_seconds": spent})
            case _:
                channel.send({"refused": f"A run may start its program {MAX_STARTS} times."})
        for descriptor in descriptors:
            os.close(descriptor)


def _is_idle(pid: int, states: ThreadStates) -> bool:
    """Threads are looked at one by one, so only two looks with no work between them are sure."""
    spent = cpu_seconds(pid)
    return states.is_asleep(pid) and states.is_asleep(pid) and cpu_seconds(pid) == spent


def _fork_program(
    isolation: Isolation, runner: Runner, folder: Path, descriptors: list[int]
) -> int:
    control, output, stacks, connector, clock = descriptors

    def be_program() -> None:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        runner.prepare(stacks, socket.socket(fileno=connector))
        isolation.lock_program(folder)
        runner.run(Channel(socket.socket(fileno=control)), socket.socket(fileno=clock))

    return fork(be_program, keep=descriptors)
