from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from lessons.catalog import publishing
from lessons.catalog.folders import write_course


class Command(BaseCommand):
    help = "Write every listed lesson out as folders that load_course reads."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        tracks = publishing.export()
        try:
            write_course(folder, tracks)
        except OSError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Lessons written to {folder}: {sum(len(t.lessons) for t in tracks)}")
