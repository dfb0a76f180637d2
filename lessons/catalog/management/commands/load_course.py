from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from lessons.catalog import publishing
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.lab.source import LessonError


class Command(BaseCommand):
    help = "Load lesson folders into the database. What staff have edited is left alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="default: the bundled course")

    def handle(self, *args: Any, folder: Path | None, verbosity: int, **options: Any) -> None:
        try:
            loaded = publishing.load(read_course(folder or BUNDLED_COURSE), bundled=folder is None)
        except (LessonError, OSError) as error:
            raise CommandError(f"{error}. Nothing was loaded.") from error
        if verbosity:
            self.stdout.write(f"Loaded: {', '.join(loaded.changed) or 'nothing new'}")
            if loaded.kept:
                self.stdout.write(f"Kept, because they were edited here: {', '.join(loaded.kept)}")
