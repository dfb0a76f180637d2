"""What must be ready before a web process takes requests."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

_LOCK = 0x7475746F72  # "tutor"


def prepare() -> None:
    with _one_at_a_time():
        call_command("migrate", interactive=False, verbosity=0)
        call_command("load_course", verbosity=0)
        call_command("collectstatic", interactive=False, verbosity=0)
    connection.close()


def create_tables() -> None:
    """Only in a new database. An upgrade waits for `serve`, as older processes may be running."""
    django.setup()
    with _one_at_a_time():
        if not connection.introspection.table_names():
            call_command("migrate", interactive=False, verbosity=0)


def lacks_a_table(error: Exception) -> bool:
    """Or a column. In SQLite's words, and in PostgreSQL's."""
    return bool(re.match(r"no such (table|column)|(relation|column) .* does not exist", str(error)))


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Web processes may start together, on this machine and on others."""
    with (settings.DATA_DIR / "starting.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if connection.vendor != "postgresql":
            yield
            return
        # A connection of its own, which holds the lock whatever becomes of Django's.
        with connection.wrap_database_errors:
            holder = connection.Database.connect(**connection.get_connection_params())  # type: ignore[attr-defined]
        with holder:
            holder.autocommit = True
            holder.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
            yield
