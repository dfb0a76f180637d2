"""The processes that `serve` keeps running beside its own: a worker, and more web servers."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence

from django.conf import settings

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 2
_SLACK_SECONDS = 5


class ChildProcess:
    """Started on entry, started again if it dies, and stopped on exit."""

    def __init__(self, name: str, command: Sequence[str], descriptors: Sequence[int] = ()) -> None:
        """The management command must call `stop_when_input_closes`."""
        self._name = name
        self._command = command
        self._descriptors = descriptors
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self) -> None:
        self._keeper.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._keeper.join()

    def _keep_running(self) -> None:
        while not self._stopping.is_set():
            with subprocess.Popen(
                [sys.executable, "-P", "-m", "tutor", *self._command],
                env={**os.environ, "PYTHONPATH": str(settings.PACKAGE_DIR.parent)},
                stdin=subprocess.PIPE,
                pass_fds=self._descriptors,
                start_new_session=True,
            ) as child:
                while child.poll() is None and not self._stopping.wait(0.2):
                    pass
                if self._stopping.is_set():
                    _stop(child)
                    return
            logger.error("%s ended with status %s. Starting another.", self._name, child.returncode)
            self._stopping.wait(_RESTART_SECONDS)


def stop_when_input_closes() -> None:
    """That happens even if the parent is killed outright."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(settings.SANDBOX.limits.wall_seconds + _SLACK_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()  # A run that it held goes back in the queue at the next start.


def exit_on_signals() -> None:
    def exit_again(unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that a signal raises inside a finalizer."""
        if unraisable.exc_type is SystemExit:
            threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGTERM]).start()
        else:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = exit_again
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
