"""What one Celery worker does from its start to its stop."""

import logging
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import OperationalError, connection
from django.utils import timezone

from lessons.lab.values.report import Remark, Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.runs import live, pruning, queue
from lessons.runs.connections import first_line
from lessons.runs.models import Run, Worker
from lessons.runs.repeating import logged, repeat
from lessons.runs.sources import source_of
from lessons.sandbox.config import SandboxError

logger = logging.getLogger(__name__)

_CHANGES_SHOWN = 12


class Shift:
    """Has one warm server, and one sweep that also shows that the worker is alive."""

    def __init__(self) -> None:
        self.grader = Grader(settings.SANDBOX)
        self.ending = threading.Event()
        self._own_threads = ThreadPoolExecutor(settings.WORKER_THREADS)
        # Celery's pool is this size too, but the sweep grades from outside it.
        self._places = threading.BoundedSemaphore(settings.WORKER_THREADS)
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._sweeper = threading.Thread(target=self._sweep_until_the_end, daemon=True)

    def begin(self) -> None:
        self._sweeper.start()

    def end(self) -> None:
        self.ending.set()
        if self._sweeper.is_alive():
            self._sweeper.join()
        self._own_threads.shutdown()
        self.grader.sandbox.close()
        with suppress(DatabaseError):
            Worker.objects.filter(name=self._name).delete()

    def grade_waiting_runs(self) -> None:
        self._problem()  # Wait for the warm server first: a claimed run's time is counted.
        with logged("grading"), self._places:
            self._grade_until_none_is_left()

    def _grade_until_none_is_left(self) -> None:
        while not self.ending.is_set() and (run := queue.claim()):
            lesson = source_of(run)
            if connection.vendor == "postgresql":
                connection.close()  # Back to the pool, which is smaller than our threads.
            self._store(run, grade(self.grader, run, lesson))
            pruning.hold_limit(run.user_id)

    def _store(self, run: Run, report: Report) -> None:
        """Waits out a database that is away. If we are stopped first, the run is graded again."""
        while True:
            try:
                return queue.finish(run, report)
            except OperationalError as error:
                logger.warning("%s waits for the database: %s", run, first_line(error))
                connection.close()
                if self.ending.wait(1):
                    return None

    def _sweep_until_the_end(self) -> None:
        with logged("starting"):
            Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
            self._beat(is_ready=False, problem="")
        steps = [self.report_alive, queue.requeue_lost, self.catch_up, pruning.prune_some]
        repeat(steps, Worker.HEARTBEAT, self.ending)

    def report_alive(self) -> None:
        problem = self._problem()
        self._beat(is_ready=not problem, problem=problem)

    def catch_up(self) -> None:
        """Grades what is waiting, and not through the broker, which may be what left it there."""
        for _ in range(queue.learners_waiting()):
            if not self._places.acquire(blocking=False):
                return
            self._own_threads.submit(self._grade_in_a_held_place)

    def _grade_in_a_held_place(self) -> None:
        try:
            with logged("grading"):
                self._grade_until_none_is_left()
        finally:
            self._places.release()
            connection.close()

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
            for_author=run.is_trial,
            log_as=str(run),
        )
    if relay and relay.failure:
        message = f"{relay.failure} This live run was not counted."
        return Report(verdict=Verdict.UNAVAILABLE, message=message)
    if relay:
        changes = list(dict.fromkeys(relay.changes))[:_CHANGES_SHOWN]
        report.remarks += [Remark(message=change) for change in changes]
    return report
