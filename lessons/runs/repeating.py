"""Work that a worker does again and again, whatever went wrong the time before."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection

from lessons.runs.connections import first_line

logger = logging.getLogger(__name__)


def repeat(
    steps: Sequence[Callable[[], object]], pause: timedelta, stopping: threading.Event
) -> None:
    while not stopping.is_set():
        for step in steps:
            with logged(step.__name__):
                step()
        stopping.wait(pause.total_seconds())


@contextmanager
def logged(what: str) -> Iterator[None]:
    """A fault is logged, and goes no further."""
    try:
        yield
    except DatabaseError as error:
        logger.warning("%s waits for the database: %s", what, first_line(error))
        connection.close()
    except Exception:
        logger.exception("%s failed, and will be tried again", what)
        connection.close()
