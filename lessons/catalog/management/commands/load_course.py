from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from lessons.catalog.folders import BUNDLED_COURSE, read_course, read_glossary
from lessons.catalog.loading import load
from lessons.lab.values.manifests import LessonError


class Command(BaseCommand):
    help = "Load lesson folders into the database, all or nothing. Staff's edits are left alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="default: the bundled course")
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")
        parser.add_argument("--overwrite", action="store_true", help="replace staff's edits too")

    def handle(
        self, *args: Any, folder: Path | None, dry_run: bool, overwrite: bool, **options: Any
    ) -> None:
        try:
            course = folder or BUNDLED_COURSE
            tracks, glossary = read_course(course), read_glossary(course)
            changes = load(
                tracks, glossary, bundled=not folder, overwrite=overwrite, dry_run=dry_run
            )
        except (LessonError, OSError) as error:
            raise CommandError(f"{str(error).rstrip('.')}. Nothing was loaded.") from error
        if not options["verbosity"]:
            return
        for change in changes:
            detail = f" ({change.detail})" if change.detail else ""
            self.stdout.write(f"{change.action:<7}{change.name}{detail}")
        if any(change.action == "keep" for change in changes):
            self.stdout.write("--overwrite would replace what was kept.")
        if dry_run:
            self.stdout.write("This was a dry run: nothing has changed.")
        elif not changes:
            self.stdout.write("Nothing new.")
