"""A site's database into a SQLite file, and such a file into a site's database."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from lessons.runs.models import Worker
from tutor.accounts.models import User

_BACKUP = "backup"
_ROWS_AT_ONCE = 200


class BackupError(Exception):
    """Says what to do instead."""


def back_up(path: Path) -> None:
    """A consistent copy, though the site is writing. It appears whole or not at all."""
    if connection.vendor != "sqlite":
        raise BackupError("This site is on PostgreSQL, so back it up with pg_dump.")
    if path.exists():
        raise BackupError(f"{path} exists. Choose another name.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        copy = Path(folder) / path.name
        copy.touch(mode=0o600)
        with _reading(_live_file()) as live:
            live.execute("VACUUM INTO ?", [str(copy)])
        copy.rename(path)


def restore(path: Path) -> Path | None:
    """Returns where the database that it replaced is kept."""
    with _up_to_date_copy(path) as copy:
        if connection.vendor != "sqlite":
            _fill_empty_database()
            return None
        kept = _keep_live_database() if _live_file().exists() else None
        connections[_BACKUP].close()
        with _reading(copy) as source, closing(sqlite3.connect(_live_file(), timeout=60)) as live:
            source.backup(live)
        return kept


def _keep_live_database() -> Path:
    kept = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    try:
        back_up(kept)
    except sqlite3.Error as error:
        raise BackupError(
            f"The site's own database cannot be copied first ({error}). If it is damaged, stop "
            f"the site, move {_live_file()}* somewhere else, and restore again."
        ) from error
    return kept


@contextmanager
def _up_to_date_copy(path: Path) -> Iterator[Path]:
    """Migrated, and open as the database `_BACKUP`. The file itself is never written."""
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        copy = Path(folder) / "copy.sqlite3"
        try:
            with _reading(path) as source:
                source.execute("SELECT count(*) FROM catalog_lesson")
                source.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.Error as error:
            raise BackupError(f"{path} cannot be read as a site's backup: {error}.") from error
        database = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": copy}}
        connections.settings[_BACKUP] = connections.configure_settings(database)["default"]
        try:
            loader = MigrationLoader(connections[_BACKUP])
            if set(loader.applied_migrations) - set(loader.disk_migrations):
                raise BackupError(f"{path} is from a newer release. Upgrade Agent Tutor first.")
            call_command("migrate", database=_BACKUP, interactive=False, verbosity=0)
            Worker.objects.using(_BACKUP).all().delete()  # They are the old site's.
            yield copy
        finally:
            connections[_BACKUP].close()


def _fill_empty_database() -> None:
    call_command("migrate", interactive=False, verbosity=0)
    if User.objects.exists():
        raise BackupError("The PostgreSQL database has accounts in it. Restore into an empty one.")
    models = apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(), connection.cursor() as cursor:
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
        for model in models:
            rows = model._base_manager.using(_BACKUP).order_by().iterator(_ROWS_AT_ONCE)
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                model._base_manager.bulk_create(some)
        for sql in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(sql)


def _live_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def _reading(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=60))
