"""Watches one program's process: serves its requests, keeps its output, enforces its time."""

import selectors
import signal
import socket
import time
from collections.abc import Callable

from lessons.lab.examiner import stops
from lessons.lab.examiner.clock import Clock
from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.http import Handler, HttpServer
from lessons.lab.examiner.output import Output
from lessons.lab.examiner.places import Places
from lessons.lab.examiner.timekeeper import Timekeeper
from lessons.lab.values.program import Place
from lessons.sandbox import folders
from lessons.sandbox.config import KIB
from lessons.sandbox.connections import ADDRESS, Connector
from lessons.sandbox.frames import Frame, FrameError
from lessons.sandbox.launcher import Activity, Process
from lessons.sandbox.server import Cell

_DUMP_SECONDS = 1
_DUMP_PAUSE_SECONDS = 0.1
# The kernel enforces its limit by sampling, and reports an exact time that may be well short of it.
_CPU_MARGIN = 0.9
# How the answer to the limit's signal begins. A dying process begins with its fatal error.
_SIGNALLED = ("Current thread 0x", "Thread 0x")
_DUMP_BYTES = 256 * KIB
# More than a socket holds, so that draining ends even while a thread goes on printing.
_DRAIN_READS = 16


class Supervisor:
    def __init__(
        self,
        cell: Cell,
        clock: Clock,
        handler: Handler,
        places: Places,
        timekeeper: Timekeeper | None = None,
        after: "Supervisor | None" = None,
    ) -> None:
        """It has the folder of the one that it comes `after`, whose process is ended."""
        if after:
            after.end()
        self._timekeeper = timekeeper
        self._places = places
        self._cell = cell
        self._clock = clock
        self._process: Process = cell.launcher.take(after._process if after else None)
        self._selector = selectors.PollSelector()
        self._ended: Failure | None = None
        self._cpu_charged = 0.0
        self.was_killed = False
        self.folder = self._process.folder
        self.output = Output(cell.limits.output_kib)
        self.on_output: Callable[[bytes], None] | None = None
        self.on_moment: Callable[[Frame], None] | None = None
        self.server = HttpServer(self._selector, handler, ADDRESS)
        self._connector = Connector(self._process.connector)
        self.server.adopt(self._connector.hand_over())
        self._watch(self._connector.socket, self._connect)
        self._process.output.setblocking(False)
        self._watch(self._process.output, self._read_output)
        self._watch(self._process.channel.socket, self._process.channel.fill)
        self._watch(self._process.stacks, self._give_up)
        if timekeeper:
            timekeeper.forget_question()
            self._watch(self._process.clock.socket, self._process.clock.fill)

    @property
    def has_ended(self) -> bool:
        return self._ended is not None

    def end(self) -> None:
        """As a power cut would: the program tidies nothing."""
        if not self._ended:
            self._cell.launcher.end(self._process)
            self._ended = Failure("The check had already ended your program.")
        self.server.close()
        self._process.close()

    def ask(self, request: Frame) -> Frame:
        """Raises a Failure, now and from then on, if the process dies or must be stopped."""
        if self._ended:
            raise self._ended
        try:
            self._process.channel.send(request, self._cell.limits.wall_seconds)
            return self._wait()
        except Failure as failure:
            self._ended = self._stop(failure)
        except TimeoutError:
            self._ended = self._stop(stops.wall_time(self._cell.limits))
        except (EOFError, ConnectionError, FrameError):
            self._ended = self._cause_of_death()
        finally:
            self._drain_output()
        raise self._ended

    def activity(self) -> Activity:
        return self._cell.launcher.activity(self._process)

    def _wait(self) -> Frame:
        clock = self._clock
        while True:
            if (frame := self._process.channel.decoder.pop()) is None:
                if clock.seconds_left <= 0:
                    raise TimeoutError
                clock.note_wait(self._turn(), self._own_share)
            elif self.on_moment and "moment" in frame:
                self._drain_output()
                self.on_moment(frame)
                self._process.channel.send({}, self._cell.limits.wall_seconds)
            else:
                return frame

    def _turn(self) -> float:
        if self._timekeeper:
            return self._timekeeper.turn(self.server, self._process.clock, self._is_idle)
        return self.server.turn(self._clock.until_next_look)

    def _is_idle(self) -> bool:
        return self._cell.launcher.is_idle(self._process)

    def _own_share(self, seconds: float) -> float:
        now = self.activity()
        computed, self._cpu_charged = now.cpu_seconds - self._cpu_charged, now.cpu_seconds
        awaits_us = self.server.is_awaited or (self._timekeeper and not self._timekeeper.is_stuck)
        return seconds if now.is_asleep and not awaits_us else min(computed, seconds)

    def _connect(self) -> None:
        try:
            self._connector.take_request()
        except EOFError:
            self._selector.unregister(self._connector.socket)
        else:
            self.server.adopt(self._connector.hand_over())

    def _watch(self, connection: socket.socket, on_ready: Callable[[], object]) -> None:
        self._selector.register(connection, selectors.EVENT_READ, on_ready)

    def _drain_output(self) -> None:
        for _ in range(_DRAIN_READS):
            if not self._read_output():
                break

    def _read_output(self) -> bool:
        output = self._process.output
        try:
            data = output.recv(256 * KIB)
        except BlockingIOError:
            return False
        if not data and output in self._selector.get_map():
            self._selector.unregister(output)
        self.output.add(data)
        if self.on_output:
            self.on_output(data)
        return bool(data)

    def _stop(self, failure: Failure) -> Failure:
        self._cell.launcher.interrupt(self._process)
        _, place = self._last_stacks()
        self._cell.launcher.end(self._process)
        return stops.at_place(failure, place, self._places)

    def _give_up(self) -> None:
        """A stack arrives unasked only at the CPU limit, or as the process dies."""
        raise EOFError

    def _cause_of_death(self) -> Failure:
        stacks, place = self._last_stacks()
        exit = self._cell.launcher.end(self._process)
        limits = self._cell.limits
        if folders.was_full(self.folder):
            return stops.files(limits)
        # One that blocks the signal is killed a second later, and only its time tells why.
        is_spent = (
            stacks.startswith(_SIGNALLED) or exit.cpu_seconds >= limits.cpu_seconds * _CPU_MARGIN
        )
        self.was_killed = exit.code == -signal.SIGKILL and not is_spent
        failure = stops.cpu_time(limits) if is_spent else stops.sudden_end(exit.code)
        return stops.at_place(failure, place, self._places)

    def _last_stacks(self) -> tuple[str, Place | None]:
        """Read the stacks that the process is writing, until it dies or falls silent."""
        deadline = time.monotonic() + _DUMP_SECONDS
        dump, text, place = b"", "", None
        while len(dump) < _DUMP_BYTES and (left := deadline - time.monotonic()) > 0:
            self._process.stacks.settimeout(min(left, _DUMP_PAUSE_SECONDS) if place else left)
            try:
                data = self._process.stacks.recv(_DUMP_BYTES)
            except (TimeoutError, ConnectionError):
                break
            if not data:
                break
            dump += data
            text = dump.decode(errors="replace")
            place = self._places.in_stack_dump(text, self._process.own_folder)
        return text, place
