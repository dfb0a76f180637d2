"""What one Celery worker does from its start to its stop."""

import logging
import os
import socket
import threading
from contextlib import nullcontext, suppress
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from lessons.catalog.models import Revision
from lessons.lab.grader import Grader
from lessons.lab.report import Report, Verdict
from lessons.lab.source import LessonSource
from lessons.runs import live, queue
from lessons.runs.models import Run, Worker
from lessons.sandbox.config import SandboxError

logger = logging.getLogger(__name__)


class Shift:
    """Has one warm server, and one sweep that also shows that the worker is alive."""

    def __init__(self) -> None:
        self.grader = Grader(settings.SANDBOX)
        self.ending = threading.Event()
        self._catching_up: threading.Thread | None = None
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._sweeper = threading.Thread(target=self._sweep_until_the_end, daemon=True)

    def begin(self) -> None:
        self._sweeper.start()

    def end(self) -> None:
        self.ending.set()
        if self._sweeper.is_alive():
            self._sweeper.join()
        if self._catching_up:
            self._catching_up.join()
        self.grader.sandbox.close()
        with suppress(DatabaseError):
            Worker.objects.filter(name=self._name).delete()

    def grade_waiting_runs(self) -> None:
        self._problem()  # Wait for the warm server first: a claimed run's time is counted.
        while not self.ending.is_set() and (run := queue.claim()):
            lesson = _source_of(run.revision_id)
            if connection.vendor == "postgresql":
                connection.close()  # Back to the pool, which is smaller than our threads.
            queue.finish(run, grade(self.grader, run, lesson))

    def sweep(self) -> None:
        problem = self._problem()
        self._beat(is_ready=not problem, problem=problem)
        queue.requeue_lost()
        is_catching_up = self._catching_up and self._catching_up.is_alive()
        if not is_catching_up and Run.objects.filter(state=Run.State.QUEUED).exists():
            # Not through the broker, which may be what lost them.
            self._catching_up = threading.Thread(target=self._catch_up)
            self._catching_up.start()

    def _catch_up(self) -> None:
        try:
            self.grade_waiting_runs()
        finally:
            connection.close()

    def _sweep_until_the_end(self) -> None:
        with suppress(DatabaseError):
            Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
            self._beat(is_ready=False, problem="")
        while not self.ending.is_set():
            try:
                self.sweep()
            except DatabaseError as error:
                logger.warning("The sweep could not reach the database: %s", error)
                connection.close()
            self.ending.wait(Worker.HEARTBEAT.total_seconds())

    def _beat(self, *, is_ready: bool, problem: str) -> None:
        Worker(self._name, timezone.now(), is_ready, problem).save()

    def _problem(self) -> str:
        try:
            self.grader.sandbox.start()
        except SandboxError as error:
            return str(error)
        return ""


def grade(grader: Grader, run: Run, lesson: LessonSource) -> Report:
    with live.service().relay(run) if run.kind == Run.Kind.LIVE else nullcontext() as relay:
        report = grader.grade(
            lesson,
            run.code,
            timezone=run.timezone,
            seed=run.seed,
            graded=run.is_graded,
            arguments=[run.message] if run.message else [],
            relay=relay,
        )
    if relay and relay.failure:
        message = f"{relay.failure} This live run was not counted."
        return Report(verdict=Verdict.UNAVAILABLE, message=message)
    return report


@lru_cache(maxsize=64)
def _source_of(revision_id: int) -> LessonSource:
    return Revision.objects.get(pk=revision_id).source
