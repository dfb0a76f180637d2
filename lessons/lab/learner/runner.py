"""Executes the program as `python main.py` would, then stays to answer the examiner's calls."""

import asyncio
import atexit
import contextlib
import faulthandler
import gc
import inspect
import io
import linecache
import mimetypes
import mmap
import os
import posix
import random
import shutil
import signal
import socket
import sys
import threading
import time
import types
from concurrent.futures import thread as thread_pools
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

import time_machine

from lessons.lab.learner.crashes import describe, unwrapped
from lessons.lab.learner.files import ProgramFiles
from lessons.lab.learner.line_recorder import LineRecorder
from lessons.lab.learner.plain import to_plain
from lessons.lab.learner.simulated_clock import simulate
from lessons.lab.values.order import Order
from lessons.lab.values.probes import unpack
from lessons.lab.values.program import MAIN
from lessons.sandbox.config import KIB, MIB
from lessons.sandbox.connections import connect_through
from lessons.sandbox.frames import Channel, Frame, encode
from lessons.sandbox.launcher import INTERRUPT

_THREAD_STACK_BYTES = 2 * MIB
_RESULT_BYTES = 512 * KIB
# Given up after an exception, so that a program which used all its memory can still say so.
_reserve = mmap.mmap(-1, 8 * MIB, mmap.MAP_PRIVATE)


@cache
def own_modules() -> tuple[str, ...]:
    """Ask in the warm server: a fork that read every module's name would copy a page for each."""
    return tuple(name for name in sys.modules if name.partition(".")[0] == "lessons")


def prepare(stacks: int, connector: socket.socket) -> None:
    """Make a fork of the server look like a new interpreter."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.enable(stacks)
    faulthandler.register(INTERRUPT, stacks)
    # Stacks count towards the memory limit, and the default of 8 MiB would use it up.
    threading.stack_size(_THREAD_STACK_BYTES)
    atexit._clear()
    connect_through(connector)
    # Under Landlock, no file's mode or times can be set, and the host's can be found but not read.
    vars(shutil).update(dict.fromkeys(("copymode", "copystat"), lambda *_, **__: None))
    mimetypes.knownfiles.clear()
    # Unbuffered, so that the two streams stay in order and nothing is lost at a stop.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.FileIO(number, "w", closefd=False),
            encoding="utf-8",
            errors="backslashreplace",
            write_through=True,
        )
        for number in (1, 2)
    )
    vars(sys).update(__stdout__=sys.stdout, __stderr__=sys.stderr)
    for name in own_modules():
        del sys.modules[name]


def run(channel: Channel, clock: socket.socket) -> NoReturn:
    folder = Path.cwd()
    channel.send({"folder": str(folder)})
    order = Order.model_validate(channel.receive())
    files = ProgramFiles(folder, order.program, order.given)
    program = _become_main(order, files)
    _set_clock(order, clock)
    if order.seed is not None:
        random.seed(order.seed)

    recorder = LineRecorder(channel, files, order.recording) if order.recording else None

    def finish(status: object) -> NoReturn:
        if recorder:
            recorder.stop()
        channel.send({"status": status})
        _answer_calls(channel, program, files)

    # A program that leaves this way has still defined its functions, so stay to be asked.
    os._exit = finish
    try:
        status = _execute(order, program, recorder)
    except BaseException as error:  # noqa: BLE001 - whatever the program raises is its result
        if recorder:
            _reserve.close()
            recorder.stop(unwrapped(error))
        channel.send(_crash(error, files))
        _answer_calls(channel, program, files)
    _wait_for_threads()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):  # Closed or replaced.
            stream.flush()
    finish(status)


def _set_clock(order: Order, examiner: socket.socket) -> None:
    if order.milliseconds is not None:
        simulate(examiner, order.milliseconds, order.clock or 0)
        return
    examiner.close()
    if order.clock is not None:
        time_machine.travel(order.clock).start()


def _become_main(order: Order, files: ProgramFiles) -> types.ModuleType:
    os.environ.update(order.environment, HOME=str(files.folder), TMPDIR=str(files.folder))
    time.tzset()
    sys.argv = [MAIN, *order.arguments]
    threading.excepthook = partial(_print_thread_crash, files)
    source = files.own[MAIN]
    linecache.cache[MAIN] = (len(source), None, io.StringIO(source).readlines(), MAIN)
    program = files.install()
    if order.is_imported:
        program.__name__ = "main"
        sys.modules["main"] = program
    return program


def _execute(order: Order, program: types.ModuleType, recorder: LineRecorder | None) -> int:
    if order.before:
        unpack(order.before)(program)
    if recorder:
        recorder.start()
    try:
        exec(compile(order.program[MAIN], MAIN, "exec", dont_inherit=True), vars(program))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) % 256
        print(leaving.code, file=sys.stderr)
        return 1
    return 0


def _wait_for_threads() -> None:
    """As Python does at exit, but leave thread pools open for the calls that follow."""
    spared = {threading.current_thread()}
    while waiting := [
        thread
        for thread in threading.enumerate()
        if not (thread.daemon or thread in spared or thread in thread_pools._threads_queues)
    ]:
        for thread in waiting:
            thread.join()


def _answer_calls(channel: Channel, program: types.ModuleType, files: ProgramFiles) -> NoReturn:
    os._exit = posix._exit
    while True:
        if not (request := channel.receive()):
            continue  # For the recorder, which a signal's handler interrupted.
        try:
            answer = {"value": to_plain(_call(request, program))}
            if len(encode(answer)) > _RESULT_BYTES:
                raise ValueError(f"the result is larger than {_RESULT_BYTES // KIB} KiB")
        except BaseException as error:  # noqa: BLE001 - reported to the examiner
            answer = _crash(error, files)
        channel.send(answer)


def _call(request: Frame, program: types.ModuleType) -> object:
    result: Any
    if "probe" in request:
        result = unpack(request["probe"])(program, *request["args"], **request["kwargs"])
    else:
        gc.collect()  # A connection that an earlier call dropped may still hold its lock.
        result = getattr(program, request["function"])(*request["args"], **request["kwargs"])
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _crash(error: BaseException, files: ProgramFiles) -> Frame:
    _reserve.close()
    return {"crash": describe(error, files).model_dump()}


def _print_thread_crash(files: ProgramFiles, crash: threading.ExceptHookArgs) -> None:
    if crash.exc_value and not isinstance(crash.exc_value, SystemExit):
        sys.stderr.write(f"Exception in a thread:\n{describe(crash.exc_value, files).traceback}")
