"""The examiner's side of the simulated clock: it moves on only when nothing else can happen."""

import time
from collections.abc import Callable
from contextlib import suppress

from lessons.lab.examiner import stops
from lessons.lab.examiner.http import Hold, HttpServer
from lessons.sandbox.frames import Channel, FrameError

_MOST_WAITS = 2000
_MOST_MILLISECONDS = 10**13
# A program that stays busy is looked at less and less often.
_FIRST_LOOK_SECONDS, _LAST_LOOK_SECONDS = 0.001, 0.004
_ANSWER_SECONDS = 0.05


class Timekeeper:
    """One lasts through a start's restarts."""

    def __init__(self, on_wait: Callable[[float, bool], None]) -> None:
        """`on_wait` gets the seconds of the program's own wait, and whether a request was open."""
        self.milliseconds = 0
        # The program sleeps, and no alarm or answer will wake it.
        self.is_stuck = False
        self._on_wait = on_wait
        self._waits = 0
        self._is_asked = self._had_a_request = self._has_announced = False
        self._patience = _FIRST_LOOK_SECONDS

    @property
    def seconds(self) -> float:
        return self.milliseconds / 1000

    def hold(self, milliseconds: int | None) -> Hold:
        """For so long from now, or for ever."""
        due = None if milliseconds is None else self.milliseconds + milliseconds
        return Hold(due, lambda: self.milliseconds)

    def turn(self, server: HttpServer, program: Channel, is_idle: Callable[[], bool]) -> float:
        """As the server's `turn`, whose selector must fill `program`.

        No request is served while the program is telling the time.
        """
        if self._is_asked:
            return self._hear(program)
        events, writes, is_due = server.events, server.writes, server.has_an_answer_due
        self._note_announcements(program)
        waited = server.turn(0 if is_due or self._has_announced else self._patience)
        if server.writes != writes:
            self._drop_announcements(program)
        if is_due or server.events != events:
            self._patience = _FIRST_LOOK_SECONDS
            return waited
        if not self._has_announced:
            self._patience = min(2 * self._patience, _LAST_LOOK_SECONDS)
        self._has_announced = False
        if is_idle() and server.is_quiet:
            self._is_asked, self._had_a_request = True, server.holds_a_request
            program.send({"limit": server.next_due}, 1)
        return waited

    def forget_question(self) -> None:
        """The process that was asked has gone."""
        self._is_asked = False

    def _note_announcements(self, program: Channel) -> None:
        """That a thread is about to wait is only a reason to look now."""
        while program.decoder.pop() is not None:
            self._has_announced = True

    def _drop_announcements(self, program: Channel) -> None:
        """The program has been sent something that will wake it."""
        program.socket.setblocking(False)
        with suppress(BlockingIOError):
            program.fill()
        self._note_announcements(program)
        self._has_announced = False

    def _hear(self, program: Channel) -> float:
        began = time.monotonic()
        try:
            frame = program.receive(_ANSWER_SECONDS)
        except TimeoutError:
            self.is_stuck = True
            return _ANSWER_SECONDS
        if not frame:  # An announcement.
            return time.monotonic() - began
        now, has_rung = frame.get("now"), frame.get("has_rung")
        if not (isinstance(now, int) and self.milliseconds <= now < _MOST_MILLISECONDS):
            raise FrameError("that is no time")
        passed, self.milliseconds, self._is_asked = now - self.milliseconds, now, False
        self.is_stuck = not (passed or has_rung)
        if not self.is_stuck:
            self._patience = _FIRST_LOOK_SECONDS
        if has_rung:
            self._note_wait(passed / 1000)
        return time.monotonic() - began

    def _note_wait(self, seconds: float) -> None:
        self._waits += 1
        if self._waits > _MOST_WAITS:
            raise stops.waits(_MOST_WAITS)
        self._on_wait(seconds, self._had_a_request)
