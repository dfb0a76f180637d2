import gc
import os
import socket
import threading
import time
from argparse import SUPPRESS, ArgumentParser
from contextlib import ExitStack
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.utils import timezone

from lessons.catalog import reference
from lessons.runs.models import Worker
from tutor.accounts.models import User
from tutor.chat import providers
from tutor.config import environment
from tutor.operating import starting
from tutor.operating.processes import ChildProcess, exit_on_signals, stop_when_input_closes
from tutor.web.request_limits import HeadLimitsProtocol

_SHUTDOWN_SECONDS = 3
# Longer than a proxy or a typing learner leaves one idle, or a request may meet a closing socket.
_KEEP_ALIVE_SECONDS = 75
# Each takes about 150 MiB, and keeps some two cores of the worker's busy.
_MOST_BY_DEFAULT = 4


class Command(BaseCommand):
    help = "Migrate, load the course, and run the site with a worker until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--no-worker", action="store_true", help="leave grading to `manage.py worker`"
        )
        # For a further web process of the same `serve`: the descriptor of their one socket.
        parser.add_argument("--listener", type=int, help=SUPPRESS)

    def handle(self, *args: Any, no_worker: bool, listener: int | None, **options: Any) -> None:
        # uvicorn shuts down by itself, then raises the signal again: this is where that ends.
        exit_on_signals()
        if listener is None:
            self._serve_the_site(no_worker)
        else:
            stop_when_input_closes()
            _run(_new_server(), socket.socket(fileno=listener))

    def _serve_the_site(self, no_worker: bool) -> None:
        with self._bind() as listener, ExitStack() as children:
            self._say("Starting Agent Tutor...")
            try:
                starting.prepare()
            except OSError as error:
                raise CommandError(f"DATA_DIR cannot be used: {error}.") from error
            server = _new_server()
            threading.Thread(target=self._announce, args=(server, no_worker), daemon=True).start()
            if not no_worker:
                children.enter_context(
                    ChildProcess("The worker", ["worker", "--until-input-closes"])
                )
            # A copy, because uvicorn closes the one that it is given.
            shared = children.enter_context(listener.dup()).fileno()
            for _ in range(_web_processes(no_worker) - 1):
                command = ["serve", f"--listener={shared}"]
                children.enter_context(ChildProcess("A web process", command, [shared]))
            _run(server, listener)

    def _bind(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in settings.HOST else socket.AF_INET
        # Naming TCP is what makes asyncio turn Nagle's 40 ms delay off for each connection.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        try:
            listener.bind((settings.HOST, settings.PORT))
        except OSError as error:
            listener.close()
            raise CommandError(
                f"Cannot listen on {settings.HOST}:{settings.PORT} ({error.strerror}). "
                "Set PORT or HOST to another."
            ) from error
        return listener

    def _announce(self, server: uvicorn.Server, no_worker: bool) -> None:
        reported = Worker.objects.filter(seen_at__gte=timezone.now()).exclude(
            is_ready=False, problem=""
        )
        while not (server.started and (no_worker or reported.exists())):
            time.sleep(0.1)
        if (worker := reported.first()) and worker.problem:
            self._say(f"Runs will be refused. {worker.problem}")
        if not settings.SANDBOX.isolated:
            self._say("SANDBOX=off: programs run as you, with no isolation.")
        elif worker and worker.isolation:
            self._say(f"Programs are {worker.isolation_in_words}.")
        if not User.objects.filter(is_staff=True).exists():
            command = f"{settings.MANAGE_COMMAND} createsuperuser"
            self._say(f"To create the first staff account, run: {command}")
        connection.close()
        if no_worker and not environment.text("SECRET_KEY"):
            self._say("SECRET_KEY is not set. Web processes on other machines need the same one.")
        for address in settings.NETWORK_ADDRESSES:
            self._say(f"To share on this network: http://{address}:{settings.PORT}/")
        self._say(f"Agent Tutor is at {settings.SITE_URL}/ (Ctrl-C stops it)")

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _web_processes(no_worker: bool) -> int:
    """Whoever starts web processes one by one, with `--no-worker`, has chosen how many."""
    by_default = 1 if no_worker else min(os.cpu_count() or 1, _MOST_BY_DEFAULT)
    return settings.WEB_PROCESSES or by_default


def _new_server() -> uvicorn.Server:
    config = uvicorn.Config(
        "tutor.asgi:application",
        http=HeadLimitsProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    from tutor import urls  # noqa: F401 - or the first visitor would wait for it

    providers.load_tutor_model()
    reference.index()  # Or the first question would wait for it.
    connection.close()
    gc.freeze()  # Full collections would pause requests to scan every import.
    server.run([listener])
