import logging
from typing import Any

from celery import shared_task, signals
from kombu.exceptions import OperationalError

from lessons.runs.worker import Shift

logger = logging.getLogger(__name__)


@shared_task  # type: ignore[untyped-decorator]
def grade_waiting_runs() -> None:
    shift.grade_waiting_runs()


def wake_a_worker() -> None:
    try:
        grade_waiting_runs.delay()
    except (OperationalError, OSError) as error:
        logger.warning("The broker is away, so runs wait for a sweep: %s", error)


shift = Shift()


@signals.worker_ready.connect  # type: ignore[untyped-decorator]
def begin_shift(**_: Any) -> None:
    shift.begin()


@signals.worker_shutting_down.connect  # type: ignore[untyped-decorator]
def stop_claiming(**_: Any) -> None:
    shift.ending.set()


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def end_shift(**_: Any) -> None:
    shift.end()
