"""The warm server: imports the SDKs once, then forks a cell for each run.

It never holds a secret, a lesson or a learner's code, because every child inherits its memory.
A job goes from the worker straight to its cell, over a socket that the server only hands on.
"""

import contextlib
import os
import resource
import select
import selectors
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lessons.sandbox import heap
from lessons.sandbox.config import Config, Limits, SandboxError
from lessons.sandbox.frames import Channel, Frame
from lessons.sandbox.isolation import Isolation, choose, rlimits
from lessons.sandbox.isolation.thread_states import ThreadStates
from lessons.sandbox.launcher import Launcher, Runner
from lessons.sandbox.processes import fork

_REAP_SECONDS = 0.05
_OPEN_FILES = 4096
# A run that gives way gets about a tenth of the processor time that a fresh one does.
_GIVING_WAY = 10


@dataclass(frozen=True)
class Cell:
    """The isolated place of one run, as its examiner has it."""

    folder: Path
    launcher: Launcher
    limits: Limits
    _worker: Channel

    def ask_worker(self, question: Frame) -> Frame:
        self._worker.send({"question": question})
        return self._worker.receive()

    def tell_progress(self, own_seconds: float) -> None:
        """The examiner is well, and its program has used so much of its time."""
        self._worker.send({"own_seconds": own_seconds})


class Examiner(Protocol):
    def rehearse(self, cell: Cell) -> None:
        """Use the time in which a cell waits for its job."""

    def examine(self, frame: Frame, cell: Cell) -> Frame: ...


def serve(warm_up: Callable[[], None], examiner: Examiner, runner: Runner) -> None:
    """The main function of the process that `Sandbox` starts."""
    control = Channel(socket.socket(fileno=int(sys.argv[1])))
    config = Config.model_validate(control.receive())
    # Libraries would look these up in /etc/passwd, which is about to be out of sight.
    os.environ.update(HOME="/nonexistent", USER="nobody")
    # A child closes its descriptors one by one on some systems, so bound how many there can be.
    rlimits.lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
    try:
        isolation = choose(config)
        states = ThreadStates(isolation.held_calls)
        _confine(isolation)
        _warm_up(warm_up)
    except SandboxError as error:
        control.send({"problem": str(error)})
        return
    isolation.server_is_warm()
    control.send({"problem": None, "mode": isolation.mode})
    _Server(control.socket, isolation, config.limits, examiner, runner, states).run()


def _confine(isolation: Isolation) -> None:
    try:
        isolation.confine_server()
    except OSError as error:
        raise SandboxError(isolation.advise(error)) from error


def _warm_up(warm_up: Callable[[], None]) -> None:
    try:
        warm_up()
    except (ImportError, PermissionError) as error:
        raise SandboxError(
            f"The sandbox cannot load its libraries ({error}). Install them again with "
            f"`make install`, and let every user read them: `chmod -R a+rX {sys.prefix}`."
        ) from error
    if threading.active_count() != 1:
        raise SandboxError("Warming up left a thread behind, so the server cannot fork safely.")
    heap.settle()


class _Server:
    def __init__(
        self,
        control: socket.socket,
        isolation: Isolation,
        limits: Limits,
        examiner: Examiner,
        runner: Runner,
        states: ThreadStates,
    ) -> None:
        self.control = control
        self.isolation = isolation
        self.limits = limits
        self.examiner = examiner
        self.runner = runner
        self.states = states
        self.selector = selectors.PollSelector()
        self.folders: dict[int, Path] = {}
        self.dying: set[int] = set()

    def run(self) -> None:
        # The first process of a pid namespace is deaf to signals for which it has no handler.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self.selector.register(self.control, selectors.EVENT_READ)
        while self._turn():
            self._reap(os.WNOHANG)
        for pid in self.folders:
            self._kill(pid)
        self._reap(0)

    def _turn(self) -> bool:
        for key, _ in self.selector.select(_REAP_SECONDS if self.dying else None):
            if key.fileobj is self.control:
                message, descriptors, _, _ = socket.recv_fds(self.control, 1, 2)
                if not message:
                    return False
                self._open_cell(*descriptors)
            elif os.read(key.fd, 1):
                with contextlib.suppress(ProcessLookupError):
                    niceness = os.getpriority(os.PRIO_PROCESS, 0) + _GIVING_WAY
                    os.setpriority(os.PRIO_PGRP, key.data, niceness)
            else:
                # The worker let go of the lifeline: the run is over, or out of time.
                self.selector.unregister(key.fd)
                os.close(key.fd)
                self._kill(key.data)
        return True

    def _open_cell(self, channel: int, lifeline: int) -> None:
        folder = self.isolation.new_cell_folder()
        keep = [channel, *self.states.descriptors]
        pid = self.isolation.fork_apart(
            lambda: fork(lambda: self._be_examiner(channel, folder), keep)
        )
        os.close(channel)
        self.folders[pid] = folder
        self.selector.register(lifeline, selectors.EVENT_READ, pid)

    def _be_examiner(self, descriptor: int, folder: Path) -> None:
        channel = Channel(socket.socket(fileno=descriptor))
        answer: Frame
        # Not a session: the kernel may share the processor by those, and ignore their niceness.
        os.setpgid(0, 0)
        os.dup2(1, 2)  # Lesson code gets no hold on the operator's terminal or log.
        try:
            self.isolation.enter_cell(folder)
            launcher = Launcher(self.isolation, self.runner, folder, self.states)
            self.isolation.lock_examiner(folder)
            launcher.prepare()
            cell = Cell(folder, launcher, self.limits, channel)
            if not select.select([channel.socket], [], [], 0)[0]:
                self.examiner.rehearse(cell)
            answer = {"result": self.examiner.examine(channel.receive(), cell)}
        except Exception:  # noqa: BLE001 - reported to the worker, which logs it
            answer = {"fault": traceback.format_exc()}
        channel.send(answer)
        # Leave the ending to the worker: tearing down now would compete with it for the CPU.
        channel.socket.recv(1)

    def _kill(self, pid: int) -> None:
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        self.dying.add(pid)

    def _reap(self, options: int) -> None:
        for pid in [pid for pid in self.dying if _has_ended(pid, options)]:
            self.dying.remove(pid)
            self.isolation.discard_cell_folder(self.folders.pop(pid))


def _has_ended(examiner: int, options: int) -> bool:
    """It, and those of its group that its death left to us."""
    for who in (examiner, -examiner):
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(who, options)[0]:
                pass
            return False
    return True
