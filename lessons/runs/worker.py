"""What one Celery worker does from its start to its stop."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import timedelta
from queue import Full, Queue
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import OperationalError, connection
from django.utils import timezone

from lessons.extensions import registered
from lessons.lab.values.faults import Fault
from lessons.lab.values.replies import GIVEN_REPLIES
from lessons.lab.values.report import Remark, Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.runs import pruning, queue
from lessons.runs.connections import first_line, release_connection
from lessons.runs.models import Run, Worker
from lessons.runs.repeating import logged, repeat
from lessons.runs.sources import source_of
from lessons.sandbox.config import SandboxError

logger = logging.getLogger(__name__)

_CHANGES_SHOWN = 12
_LARGER_SANDBOX_AFTER_SECONDS = 45


class Scheduler:
    """Only its own threads grade. A Celery message and the sweep just wake them.

    WORKER_THREADS of them take fresh runs. One whose run goes on for long hands its place to a new
    thread, and ends with that run.
    """

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._grader = Grader(settings.SANDBOX)
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        # A woken thread grades until no run is left, so one wake-up for each thread is enough.
        self._wake_ups = Queue[None](settings.WORKER_THREADS)
        self._lock = threading.Lock()
        self._threads: set[threading.Thread] = set()
        self._with_long_runs: set[threading.Thread] = set()
        self._in_hand: set[UUID] = set()

    def start(self) -> None:
        with self._lock:
            for job in [
                self._sweep,
                self._start_larger_sandbox,
                *[self._grade_when_woken] * settings.WORKER_THREADS,
            ]:
                self._start_thread(job)

    def stop(self) -> None:
        """Returns once the runs in hand are finished."""
        with self._lock:
            self.stopping.set()
            threads = list(self._threads)
        self.wake(settings.WORKER_THREADS)
        if not self._in_hand:
            self._grader.larger_sandbox.cancel_start()
        for thread in threads:
            thread.join()
        self._grader.close()
        with suppress(DatabaseError):
            Worker.objects.filter(name=self._name).delete()

    def wake(self, threads: int = 1) -> None:
        with suppress(Full):
            for _ in range(threads):
                self._wake_ups.put_nowait(None)

    def _start_thread(self, job: Callable[[], None]) -> None:
        thread = threading.Thread(target=job, daemon=True)
        thread.start()
        self._threads.add(thread)

    def _grade_when_woken(self) -> None:
        while not self._has_given_way():
            self._wake_ups.get()
            if self.stopping.is_set():
                return
            with logged("grading"):
                self._problem()  # Wait for the warm server first: a claimed run's time is counted.
                self._grade_until_none_is_left()
                release_connection()
        connection.close()
        with self._lock:
            self._threads.remove(threading.current_thread())
            self._with_long_runs.remove(threading.current_thread())

    def _grade_until_none_is_left(self) -> None:
        while not (self.stopping.is_set() or self._has_given_way()) and (run := queue.claim()):
            self._in_hand.add(run.pk)
            try:
                lesson = source_of(run)
                release_connection()
                self._store(run, grade(self._grader, run, lesson, self._give_way))
            finally:
                self._in_hand.discard(run.pk)
            pruning.hold_limit(run.user_id)
        if self._has_given_way():
            self.wake()  # For this learner's next run.

    def _give_way(self) -> None:
        with self._lock:
            has_room = len(self._with_long_runs) < settings.WORKER_LONG_RUNS
            if has_room and not (self._has_given_way() or self.stopping.is_set()):
                self._with_long_runs.add(threading.current_thread())
                self._start_thread(self._grade_when_woken)
                self.wake()

    def _has_given_way(self) -> bool:
        return threading.current_thread() in self._with_long_runs

    def _store(self, run: Run, report: Report) -> None:
        """Waits out a database that is away. If we are stopped first, the run is graded again."""
        while True:
            try:
                return queue.finish(run, report)
            except OperationalError as error:
                logger.warning("%s waits for the database: %s", run, first_line(error))
                connection.close()
                if self.stopping.wait(1):
                    return None

    def _start_larger_sandbox(self) -> None:
        """Ahead of the first run that needs it, but not while the site is still starting."""
        if not self.stopping.wait(_LARGER_SANDBOX_AFTER_SECONDS):
            with suppress(SandboxError):  # The other has the same problem, which the sweep reports.
                self._grader.larger_sandbox.start()

    def _sweep(self) -> None:
        with logged("starting"):
            Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
            self._record_state(is_ready=False, problem="")
        steps = [self.report_alive, queue.requeue_lost, self.catch_up, pruning.prune_some]
        repeat(steps, Worker.HEARTBEAT, self.stopping)

    def report_alive(self) -> None:
        queue.still_grading(self._in_hand.copy())
        problem = self._problem()
        self._record_state(is_ready=not problem, problem=problem)

    def catch_up(self) -> None:
        """Not through the broker, which may be what left these runs waiting."""
        self.wake(queue.learners_waiting())

    def _record_state(self, *, is_ready: bool, problem: str) -> None:
        isolation = self._grader.sandbox.mode or ""
        Worker(self._name, timezone.now(), is_ready, problem, isolation).save()

    def _problem(self) -> str:
        try:
            self._grader.sandbox.start()
        except SandboxError as error:
            return str(error)
        return ""


def grade(
    grader: Grader, run: Run, lesson: LessonSource, on_long: Callable[[], None] | None = None
) -> Report:
    is_live = run.kind == Run.Kind.LIVE
    with registered.live_service.relay(run.pk) if is_live else nullcontext() as relay:
        report = grader.grade(
            lesson,
            run.program,
            timezone=run.timezone,
            seed=run.seed,
            graded=run.is_graded,
            prepared=run.is_prepared,
            steps=run.kind == Run.Kind.STEPS,
            arguments=[run.message] if run.message else [],
            faults=[Fault.model_validate(each) for each in run.faults],
            replies=GIVEN_REPLIES.validate_python(run.replies),
            relay=relay,
            for_author=run.is_trial,
            log_as=str(run),
            on_long=on_long,
        )
    if relay and relay.failure:
        message = f"{relay.failure} This live run was not counted."
        return Report(verdict=Verdict.UNAVAILABLE, message=message)
    if relay:
        report.real_replies = relay.replies
        changes = list(dict.fromkeys(relay.changes))[:_CHANGES_SHOWN]
        report.remarks += [Remark(message=change) for change in changes]
    return report
