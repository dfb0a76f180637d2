"""A clock that stands still while the program computes, and jumps while all of it waits.

Only the examiner can see that every thread is asleep and no answer is on its way. It then asks
for the next alarm, and a thread here rings it. A thread that is about to wait tells the examiner,
which then looks at once. The errors of a timeout are the libraries' own.
"""

import _thread
import asyncio.selector_events
import math
import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial, wraps
from itertools import count
from typing import Any

import time_machine

from lessons.sandbox.frames import Channel, encode

_MILLISECOND, _SECOND = 10**6, 10**9
# Each reading takes this many nanoseconds, so that no two are equal and a busy wait ends.
_READING = 1000
_ABOUT_TO_WAIT = encode({})


@dataclass(eq=False)
class _Alarm:
    due: int
    ring: Callable[[], object]
    has_rung: bool = False


class _Clock:
    def __init__(self, examiner: Channel, milliseconds: int) -> None:
        self._examiner = examiner
        self._now = milliseconds
        self._readings = count(0, _READING)
        self._alarms: dict[_Alarm, None] = {}

    def nanoseconds(self, origin: int) -> int:
        return origin + self._now * _MILLISECOND + next(self._readings)

    @contextmanager
    def alarm(self, seconds: float, ring: Callable[[], object]) -> Iterator[_Alarm]:
        wait = max(math.ceil(round(min(seconds, 1e9) * 1000, 6)), 1)
        self._alarms[alarm := _Alarm(self._now + wait, ring)] = None
        try:
            self.announce_wait()
            yield alarm
        finally:
            self._alarms.pop(alarm, None)

    def announce_wait(self) -> None:
        """It may be lost: the examiner also looks unasked."""
        with suppress(OSError):
            self._examiner.socket.send(_ABOUT_TO_WAIT, socket.MSG_DONTWAIT)

    def follow(self) -> None:
        """Each frame allows a jump to the next alarm, but not past the examiner's own."""
        with suppress(EOFError, OSError):
            while True:
                limit = self._examiner.receive()["limit"]
                first = min(list(self._alarms), key=lambda alarm: alarm.due, default=None)
                rings = first is not None and (limit is None or first.due < limit)
                self._now = max(self._now, first.due if first and rings else limit or 0)
                self._examiner.send({"now": self._now, "has_rung": rings})
                if first and rings:
                    self._alarms.pop(first, None)
                    first.has_rung = True
                    with suppress(RuntimeError, OSError):  # What waited has just woken by itself.
                        first.ring()


def simulate(examiner: socket.socket, milliseconds: int, origin: float) -> None:
    """`milliseconds` have passed since the timestamp `origin`."""
    clock = _Clock(Channel(examiner), milliseconds)
    _replace_readings(clock, origin)
    _replace_waits(clock)
    # Not through `threading`, so that the program does not find it among its own.
    _thread.start_new_thread(clock.follow, ())


def _replace_readings(clock: _Clock, origin: float) -> None:
    steady = partial(clock.nanoseconds, 1000 * _SECOND)
    for name in ("monotonic", "perf_counter"):
        setattr(time, name, lambda: steady() / _SECOND)
        setattr(time, f"{name}_ns", steady)
    vars(threading)["_time"] = vars(queue)["time"] = time.monotonic
    traveller = time_machine.travel(origin, tick=False).start()
    vars(traveller)["time_ns"] = partial(clock.nanoseconds, round(origin * _SECOND))


def _replace_waits(clock: _Clock) -> None:
    real_sleep, real_wait = time.sleep, threading.Condition.wait
    loops = asyncio.selector_events.BaseSelectorEventLoop
    real_init = loops.__init__

    def sleep(seconds: float, /) -> None:
        if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
            return real_sleep(seconds)
        lock = _held_lock()
        with clock.alarm(seconds, lock.release):
            lock.acquire()
        return None

    def wait(condition: Any, timeout: float | None = None) -> bool:
        """Events, queues and futures all wait through this."""
        if timeout is None or timeout <= 0 or not condition._is_owned():
            return real_wait(condition, timeout)
        condition._waiters.append(lock := _held_lock())
        state = condition._release_save()
        try:
            with clock.alarm(timeout, lock.release):
                lock.acquire()
        finally:
            condition._acquire_restore(state)
            if not (was_notified := lock not in condition._waiters):
                condition._waiters.remove(lock)
        return was_notified

    def init(loop: Any, *args: Any, **kwargs: Any) -> None:
        real_init(loop, *args, **kwargs)
        real_select = loop._selector.select

        def select(timeout: float | None = None) -> object:
            if timeout is None:
                clock.announce_wait()
            if not timeout:
                return real_select(timeout)
            with clock.alarm(timeout, loop._write_to_self):
                return real_select(None)

        loop._selector.select = select

    def timing_out(real: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(real)
        def receive(connection: socket.socket, *args: Any) -> object:
            if not (seconds := connection.gettimeout()):
                return real(connection, *args)
            # An HTTP client gives up a connection that has timed out, so it can be shut.
            with clock.alarm(seconds, partial(connection.shutdown, socket.SHUT_RD)) as alarm:
                received = real(connection, *args)
            if alarm.has_rung:
                raise TimeoutError("timed out")
            return received

        return receive

    for owner, name, replacement in (
        (time, "sleep", sleep),
        (threading.Condition, "wait", wait),
        (loops, "__init__", init),
        (socket.socket, "recv", timing_out(socket.socket.recv)),
        (socket.socket, "recv_into", timing_out(socket.socket.recv_into)),
    ):
        setattr(owner, name, replacement)


def _held_lock() -> _thread.LockType:
    lock = _thread.allocate_lock()
    lock.acquire()
    return lock
