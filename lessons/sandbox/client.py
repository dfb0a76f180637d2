"""The one way in to the sandbox: start a warm server, and have its cells carry out jobs."""

import os
import select
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lessons.sandbox.config import Config, Mode, SandboxError
from lessons.sandbox.frames import Channel, Frame, FrameError

AnswerQuestion = Callable[[Frame], Frame]

_START_SECONDS = 120
_STOP_SECONDS = 5
_RETRY_SECONDS = 30
# Ending a cell and preparing another keep a core busy, so let the report reach its reader first.
_TIDY_SECONDS = 0.03
_SPARE_CELLS = 2
# Of its own time. From here on a run is long, and gives way to fresh ones.
_LONG_SECONDS = 0.5
# However busy the machine, a run ends within this many times its `timeout`.
_MOST_TIMEOUTS = 8


@dataclass(frozen=True)
class _CellSockets:
    channel: Channel
    # The server kills the cell when this closes, as it also does when we die.
    # A byte sent here lowers the cell's priority.
    lifeline: socket.socket

    def give_way(self) -> None:
        with suppress(ConnectionError):
            self.lifeline.send(b".")

    def close(self) -> None:
        self.channel.close()
        self.lifeline.close()


class Sandbox:
    """Owns one warm server, and starts it again if it dies. Safe to share between threads."""

    def __init__(self, module: str, config: Config, environment: Mapping[str, str]) -> None:
        """`module` calls `server.serve`. It gets `environment` and none of ours."""
        self.config = config
        # The isolation that the running server has.
        self.mode: Mode | None = None
        self._module = module
        self._environment = environment
        self._lock = threading.RLock()
        self._server: subprocess.Popen[bytes] | None = None
        self._spares: deque[_CellSockets] = deque()
        self._problem = ""
        self._next_try = 0.0

    @property
    def pid(self) -> int | None:
        return self._server.pid if self._server else None

    def start(self) -> None:
        """Return once jobs can be run, or raise a SandboxError that says how to mend it."""
        with self._lock:
            if self._server and self._server.poll() is None and not self._has_hung_up():
                return
            self.close()
            if time.monotonic() < self._next_try:
                raise SandboxError(self._problem)
            try:
                self._start_server()
            except SandboxError as error:
                self._problem, self._next_try = str(error), time.monotonic() + _RETRY_SECONDS
                self.close()
                raise
            self._top_up()

    def run(
        self,
        job: Frame,
        timeout: float,
        answer_question: AnswerQuestion | None = None,
        on_long: Callable[[], None] | None = None,
    ) -> Frame:
        """`timeout` is how long the examiner may be silent, and `answer_question` answers what it
        asks on its way. `on_long` is called when the run turns out to be a long one."""
        try:
            answer = self._run_once(job, timeout, answer_question, on_long)
        except (EOFError, ConnectionError):
            # The server or a spare cell died since we last looked. A job can safely be repeated.
            try:
                self._drop_spares()
                answer = self._run_once(job, timeout, answer_question, on_long)
            except (EOFError, ConnectionError) as error:
                raise SandboxError("The examiner ended without a report.") from error
        if not isinstance(result := answer.get("result"), dict):
            raise SandboxError(str(answer.get("fault")))
        return result

    def close(self) -> None:
        with self._lock:
            self._drop_spares()
            if self._server:
                self._control.close()
                try:
                    self._server.wait(_STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    self._server.kill()
                    self._server.wait()
                self._server = self.mode = None

    def cancel_start(self) -> None:
        """Makes a `start` in another thread fail now."""
        if (server := self._server) and not self.mode:
            server.terminate()

    def _has_hung_up(self) -> bool:
        """A warm server says nothing more, and this shows its death before its parent exits."""
        poll = select.poll()
        poll.register(self._control.socket, select.POLLIN)
        return bool(poll.poll(0))

    def _run_once(
        self,
        job: Frame,
        timeout: float,
        answer_question: AnswerQuestion | None,
        on_long: Callable[[], None] | None,
    ) -> Frame:
        with self._lock:
            self.start()
            cell = self._spares.popleft() if self._spares else self._open_cell()
        try:
            cell.channel.send(job, timeout)
            deadline, is_long = time.monotonic() + _MOST_TIMEOUTS * timeout, False
            while (left := deadline - time.monotonic()) > 0:
                match frame := cell.channel.receive(min(timeout, left)):
                    case {"question": question} if answer_question:
                        cell.channel.send(answer_question(question), timeout)
                    case {"own_seconds": float(seconds)}:
                        if seconds >= _LONG_SECONDS and not is_long:
                            is_long = True
                            cell.give_way()
                            if on_long:
                                on_long()
                    case _:
                        return frame
            raise SandboxError("The machine is too busy, or the lesson's own code too slow.")
        except TimeoutError as error:
            raise SandboxError(f"The examiner gave no report in {timeout:g} s.") from error
        except FrameError as error:
            raise SandboxError(f"The examiner's report is unreadable: {error}.") from error
        finally:
            threading.Timer(_TIDY_SECONDS, self._replace, [cell]).start()

    def _replace(self, cell: _CellSockets) -> None:
        cell.close()
        self._top_up()

    def _start_server(self) -> None:
        ours, theirs = socket.socketpair()
        self._control = Channel(ours)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", self._module, str(theirs.fileno())],
                env=self._server_environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        try:
            self._control.send(self.config.model_dump(mode="json"))
            answer = self._control.receive(_START_SECONDS)
        except (EOFError, OSError) as error:
            raise SandboxError("The warm server did not start. The log says why.") from error
        if answer["problem"]:
            raise SandboxError(answer["problem"])
        self.mode = Mode(answer["mode"])

    def _server_environment(self) -> dict[str, str]:
        needed_to_start = ("PATH", "LD_LIBRARY_PATH", "PYTHONUSERBASE", "TMPDIR")
        return {
            **{name: os.environ[name] for name in needed_to_start if name in os.environ},
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "LC_ALL": "C.UTF-8",
            "PYTHONUTF8": "1",
            # Each further arena would reserve 64 MiB of a program's memory limit.
            "MALLOC_ARENA_MAX": "1",
            # SQLite reads this as it is imported. Left alone, it would choose the host's /tmp.
            "SQLITE_TMPDIR": ".",
            **self._environment,
        }

    def _open_cell(self) -> _CellSockets:
        (channel, their_channel), (lifeline, their_lifeline) = (socket.socketpair() for _ in "ab")
        cell = _CellSockets(Channel(channel), lifeline)
        with their_channel, their_lifeline:
            descriptors = [their_channel.fileno(), their_lifeline.fileno()]
            try:
                socket.send_fds(self._control.socket, [b"."], descriptors)
            except OSError as error:
                cell.close()
                self.close()
                raise EOFError from error
        return cell

    def _top_up(self) -> None:
        with self._lock:
            try:
                while self._server and len(self._spares) < _SPARE_CELLS:
                    self._spares.append(self._open_cell())
            except EOFError:
                return  # The server died. The next job starts another.

    def _drop_spares(self) -> None:
        with self._lock:
            while self._spares:
                self._spares.pop().close()
