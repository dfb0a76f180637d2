from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from lessons.catalog import exporting
from lessons.catalog.folders import write_course, write_glossary
from lessons.catalog.models import Lesson


class Command(BaseCommand):
    help = "Write the published course out as folders that load_course reads."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        tracks = exporting.course()
        try:
            removed = write_course(folder, tracks)
            write_glossary(folder, exporting.glossary(tracks))
        except OSError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Lessons written to {folder}: {sum(len(t.lessons) for t in tracks)}")
        for path in removed:
            self.stdout.write(f"Removed, as its lesson no longer has it there: {path}")
        for lesson in Lesson.objects.filter(unpublished__isnull=False):
            self.stdout.write(f"Not written: the unpublished revision of {lesson.slug}")
