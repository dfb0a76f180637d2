import os
import signal
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management import BaseCommand

from tutor.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker that grades runs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-input-closes", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, until_input_closes: bool, **options: Any) -> None:
        if until_input_closes:
            threading.Thread(target=_stop_when_input_closes, daemon=True).start()
        # Celery warns of root because of pickles, which we refuse. No sandbox runs as root.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        # Django's checks would import every view. A worker needs pydantic-ai for live runs alone.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        if settings.LIVE_MODEL:
            from tutor.chat.live import relaying  # noqa: F401 - or the first live run would wait
        app.worker_main(
            [
                "--quiet",
                "worker",
                "--pool=solo",  # The task only wakes the scheduler, which has its own threads.
                "--concurrency=1",
                "--without-gossip",
                "--without-heartbeat",
                "--without-mingle",
            ]
        )


def _stop_when_input_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
