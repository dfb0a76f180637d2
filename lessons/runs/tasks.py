import logging
import queue
import threading
from functools import cache
from typing import Any

from celery import shared_task, signals
from django.conf import settings

from lessons.runs.worker import Scheduler

logger = logging.getLogger(__name__)

scheduler = Scheduler()


@shared_task  # type: ignore[untyped-decorator]
def grade_waiting_runs() -> None:
    scheduler.wake()


def wake_a_worker() -> None:
    """Returns at once, because no request may wait for the broker."""
    calls = _wake_up_calls()
    if calls.qsize() < settings.WORKER_THREADS:
        calls.put(None)


@cache
def _wake_up_calls() -> queue.SimpleQueue[None]:
    calls = queue.SimpleQueue[None]()
    threading.Thread(target=_publish, args=[calls], daemon=True).start()
    return calls


def _publish(calls: queue.SimpleQueue[None]) -> None:
    was_away = False
    while True:
        calls.get()
        try:
            grade_waiting_runs.delay()
            was_away = False
        except Exception as error:  # noqa: BLE001 - each transport has its own, and we must go on
            if not was_away:
                logger.warning("The broker is away, so runs wait for a sweep: %s", error)
            was_away = True


# Not `worker_ready`, which waits for the broker.
@signals.worker_init.connect  # type: ignore[untyped-decorator]
def start_grading(**_: Any) -> None:
    scheduler.start()


@signals.worker_shutting_down.connect  # type: ignore[untyped-decorator]
def stop_claiming(**_: Any) -> None:
    scheduler.stopping.set()


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def finish_grading(**_: Any) -> None:
    scheduler.stop()
