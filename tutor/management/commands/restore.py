import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from tutor.operating.backups import BackupError, restore


class Command(BaseCommand):
    help = "Put a backup in place of a SQLite site's database, or into an empty PostgreSQL one."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            kept = restore(file)
        except (BackupError, OSError, sqlite3.Error) as error:
            raise CommandError(f"Nothing was restored: {error}") from error
        self.stdout.write(f"Restored from {file}")
        if kept:
            self.stdout.write(f"The database that it replaced is kept as {kept}")
