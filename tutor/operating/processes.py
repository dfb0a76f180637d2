"""The worker that `serve` keeps running beside the web server."""

import logging
import os
import subprocess
import sys
import threading

from django.conf import settings

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 2
_SLACK_SECONDS = 5


class WorkerProcess:
    """Started on entry, started again if it dies, and stopped on exit."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self) -> None:
        self._keeper.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._keeper.join()

    def _keep_running(self) -> None:
        while not self._stopping.is_set():
            # The worker stops when its input closes, which happens even if we are killed outright.
            with subprocess.Popen(
                [sys.executable, "-P", "-m", "tutor", "worker", "--until-input-closes"],
                env={**os.environ, "PYTHONPATH": str(settings.PACKAGE_DIR.parent)},
                stdin=subprocess.PIPE,
                start_new_session=True,
            ) as worker:
                while worker.poll() is None and not self._stopping.wait(0.2):
                    pass
                if self._stopping.is_set():
                    _stop(worker)
                    return
            logger.error("The worker ended with status %s. Starting another.", worker.returncode)
            self._stopping.wait(_RESTART_SECONDS)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.terminate()
    try:
        worker.wait(settings.SANDBOX.limits.wall_seconds + _SLACK_SECONDS)
    except subprocess.TimeoutExpired:
        worker.kill()  # The run that it held goes back in the queue at the next start.
