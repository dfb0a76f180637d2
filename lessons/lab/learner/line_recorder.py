"""Tells the examiner of each line of the learner's own files, and waits while it looks around."""

import ctypes
import dis
import inspect
import socket
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from itertools import count
from time import monotonic, thread_time  # Before the simulated clock can replace them.
from types import CodeType, FrameType, TracebackType
from typing import Any

from lessons.lab.learner.files import ProgramFiles
from lessons.lab.learner.value_table import ValueTable
from lessons.lab.values.mcp import NOTES_PATH
from lessons.lab.values.timeline import FIRST_LINES, LAST_LINES, Event, Recording
from lessons.sandbox.frames import Channel

_CALLS = 12
# Recording must leave the program most of its own time.
_START_SECONDS, _ALL_SECONDS = 0.75, 2
# Past the start: a line's first few times are kept, and a few lines in a row now and then, so
# that a program which is stopped has an end too.
_FIRST_TIMES, _SAMPLE_LINES, _SAMPLE_SECONDS = 2, 16, 0.25
_RETURNS = {dis.opmap[name] for name in ("RETURN_VALUE", "RETURN_CONST") if name in dis.opmap}
_ENDS_OF_ITERATION = (StopIteration, StopAsyncIteration, GeneratorExit)
_METHODS = (b"GET ", b"POST ", b"PUT ", b"PATCH ", b"DELETE ", b"HEAD ", b"OPTIONS ")
_store_locals = getattr(ctypes.pythonapi, "PyFrame_LocalsToFast", None)

# A task, and a thread that a library runs a tool in, begin with the context that they came from.
_current = ContextVar["_Call | None"]("call", default=None)


class _Call:
    """A frame of the learner's, and its trace function. It holds none of the frame's values."""

    def __init__(self, recorder: "LineRecorder", frame: FrameType, file: str, number: int) -> None:
        self._recorder = recorder
        self._locals: dict[str, Any] = {}
        self.number, self.file, self.line = number, file, frame.f_lineno
        self.function = frame.f_code.co_qualname.replace(".<locals>", "")
        self.globals = frame.f_globals
        self.caller = self.resumed_from = _current.get()
        self.depth: int = self.caller.depth + 1 if self.caller else 1
        self.outermost: _Call | None = self.caller and (self.caller.outermost or self.caller)
        self.variables: int | None = None
        self.is_followed = False

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "_Call":
        recorder = self._recorder
        if event == "line":
            self.line = frame.f_lineno
            self.is_followed = recorder.begin_line(self)
            if self.is_followed:
                recorder.record("line", self, frame)
        elif event == "return":
            _current.set(self.resumed_from)
            if frame.f_code.co_code[frame.f_lasti] in _RETURNS:
                # A module or a class returns nothing of interest.
                if self.is_followed and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
                    recorder.record("return", self, frame, argument)
                self._locals = {}
        elif self.is_followed and not issubclass(argument[0], _ENDS_OF_ITERATION):
            self.line = frame.f_lineno
            recorder.record("raise", self, frame, argument[1])
        return self

    def read(self, frame: FrameType) -> list[tuple[object, object]]:
        """Before Python 3.13, `f_locals` fills a dictionary that the frame keeps and later copies
        back. That would keep a dropped connection open, and undo another thread's assignment."""
        before, names = dict(self._locals), frame.f_locals
        if not frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            return list(dict.items(names)) if issubclass(type(names), dict) else []
        found: list[tuple[object, object]] = list(names.items())
        if type(names) is dict and _store_locals:
            names.clear()
            _store_locals(ctypes.py_object(frame), 0)
            names.update(before)  # It is also what `locals()` gave the program.
            self._locals = names
        return found


class LineRecorder:
    def __init__(self, channel: Channel, files: ProgramFiles, asked: Recording) -> None:
        self._channel = channel
        self._values = ValueTable(files)
        self._files = {f"{files.folder}/{name}": name for name in files.own} | {
            "main.py": "main.py"
        }
        self._numbers = count(asked.lines_before)
        self._lock = threading.RLock()
        self._is_listening = True
        self._main: _Call | None = None
        self._lines, self._end_from = asked.lines_before, asked.end_from
        # The lines that are known to be recorded or left out. Threads can be between the two.
        self._settled = self._lines
        self._keeps_until = FIRST_LINES
        if asked.end_from and asked.end_from <= self._lines:
            self._keeps_until = self._lines + 2 * LAST_LINES
        self._times = Counter[tuple[str, int]]()
        self._seconds, self._most_seconds, self._next_sample = 0.0, float(_START_SECONDS), 0.0

    def start(self) -> None:
        files = self._files

        def on_call(frame: FrameType, event: str, argument: object) -> _Call | None:
            code = frame.f_code
            return self._enter(frame) if code.co_filename in files and not _is_empty(code) else None

        for name in ("send", "sendall"):
            setattr(socket.socket, name, self._noting_requests(getattr(socket.socket, name)))
        threading.settrace(on_call)
        sys.settrace(on_call)

    def stop(self, error: BaseException | None = None) -> None:
        """Nothing that a check does later is recorded, in any thread."""
        sys.settrace(None)
        threading.settrace(None)
        with self._lock:
            if error:
                self._record_crash(error)
            elif self._main:
                self.record("end", self._main, None)
            self._is_listening = False
            self._files.clear()

    def begin_line(self, call: _Call) -> bool:
        """Whether it is to be recorded."""
        self._lines = lines = self._lines + 1
        if lines == self._end_from:
            self._keeps_until, self._most_seconds = lines + 2 * LAST_LINES, _ALL_SECONDS
        if lines <= self._keeps_until:
            if self._seconds < self._most_seconds:
                return True
            self._keeps_until = 0
        if not lines % 64 and monotonic() > self._next_sample:
            self._next_sample = monotonic() + _SAMPLE_SECONDS
            self._keeps_until, self._most_seconds = lines + _SAMPLE_LINES, _ALL_SECONDS
        if (times := self._times[call.file, call.line]) >= _FIRST_TIMES:
            self._settled += 1
            return False
        self._times[call.file, call.line] = times + 1
        return True

    def record(
        self, event: Event, call: _Call, frame: FrameType | None, *value: object, target: str = ""
    ) -> None:
        # At the limit of recursion or of memory, it is for the program to fail.
        with self._lock, suppress(RecursionError, MemoryError):
            if not self._is_listening:
                return
            self._is_listening, began = False, thread_time()
            self._settled += event == "line"
            try:
                self._send(event, call, _frames_under(frame), value, target)
            finally:
                self._is_listening, self._seconds = True, self._seconds + thread_time() - began

    def _enter(self, frame: FrameType) -> _Call:
        if isinstance(call := frame.f_trace, _Call):
            call.resumed_from = _current.get()
        else:
            call = _Call(self, frame, self._files[frame.f_code.co_filename], next(self._numbers))
            self._main = self._main or call
        _current.set(call)
        return call

    def _send(
        self,
        event: Event,
        innermost: _Call,
        frames: dict[_Call, FrameType],
        value: tuple[object, ...],
        target: str,
    ) -> None:
        calls = [innermost]
        while len(calls) < _CALLS and (caller := calls[-1].caller):
            calls.append(caller)
        if calls[-1].outermost:
            calls[-1] = calls[-1].outermost
        scope, of_file, stack = self._values.scope, {}, []
        for call in calls:
            if call.file not in of_file:
                of_file[call.file] = scope(list(call.globals.items()))
            if call.function == "<module>":
                call.variables = of_file[call.file]
            elif call in frames or call.variables is None:
                call.variables = scope(call.read(frames[call]) if call in frames else ())
            place = call.number, call.function, call.file, call.line
            stack.append((*place, call.variables, of_file[call.file]))
        moment = {
            "event": event,
            "stack": stack[::-1],
            "calls_left_out": innermost.depth - len(calls),
            "value": self._values.number(*value) if value else None,
            "is_in_a_thread": threading.get_ident() != threading.main_thread().ident,
            "lines": self._settled,
        }
        self._channel.send({"moment": moment, "values": self._values.new, "target": target})
        self._values.begin_moment()
        self._channel.receive()

    def _record_crash(self, error: BaseException) -> None:
        """The frames have gone, but its traceback still has them, as they were left."""
        frames: dict[_Call, FrameType] = {}
        outer: TracebackType | None = error.__traceback__
        _current.set(None)
        for frame, line in traceback.walk_tb(outer):
            if file := self._files.get(frame.f_code.co_filename):
                known = frame.f_trace
                number = known.number if isinstance(known, _Call) else next(self._numbers)
                call = _Call(self, frame, file, number)
                call.line, frames[call] = line, frame
                _current.set(call)
        if frames and self._is_listening:
            with suppress(RecursionError, MemoryError):
                self._send("crash", next(reversed(frames)), frames, (error,), "")

    def _noting_requests(self, send: Callable[..., Any]) -> Callable[..., Any]:
        """A library sends requests between the program's lines, and from threads of its own."""

        @wraps(send)
        def noting(connection: socket.socket, data: Any, /, *flags: int) -> object:
            start = bytes(memoryview(data).cast("B")[:2000])
            if start.startswith(_METHODS) and (call := _current.get()):
                target = start.split(b" ")[1].decode("latin-1")
                if target != NOTES_PATH:
                    self.record("request", call, sys._getframe(), target=target)
            return send(connection, data, *flags)

        return noting


def _is_empty(code: CodeType) -> bool:
    """Python gives a file with no statement a line 0."""
    return code.co_name == "<module>" and not any(line for _, _, line in code.co_lines())


def _frames_under(frame: FrameType | None) -> dict[_Call, FrameType]:
    """Only this thread's. A call that waits elsewhere keeps the variables that it was seen with."""
    frames: dict[_Call, FrameType] = {}
    while frame and len(frames) < _CALLS:
        if isinstance(frame.f_trace, _Call):
            frames[frame.f_trace] = frame
        frame = frame.f_back
    return frames
