import os
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.catalog.folders import BUNDLED_COURSE, find_lesson, read_course, read_glossary
from lessons.catalog.verification import verify
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.sandbox.config import SandboxError


class Command(BaseCommand):
    help = (
        "Verify each lesson: its solution passes, its starter fails, each mistake gets its message."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, default=BUNDLED_COURSE, help="a course, or one lesson"
        )

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            lessons = _lessons_in(folder)
            with Grader(settings.SANDBOX) as grader, ThreadPoolExecutor(os.cpu_count()) as pool:
                found = pool.map(lambda lesson: verify(grader, lesson), lessons.values())
                faulty = [s for s, p in zip(lessons, found, strict=True) if not self._show(s, p)]
        except (LessonError, SandboxError, OSError) as error:
            raise CommandError(error) from error
        if faulty:
            raise CommandError(f"Not proved: {', '.join(faulty)}")

    def _show(self, slug: str, outcomes: dict[str, str]) -> bool:
        faults = {name: fault for name, fault in outcomes.items() if fault}
        self.stdout.write(f"{'FAIL' if faults else 'ok  '}  {slug} ({len(outcomes)} programs)")
        for name, fault in faults.items():
            self.stdout.write(f"      {name}: {fault}")
        return not faults


def _lessons_in(folder: Path) -> dict[str, LessonSource]:
    if (folder / "lesson.toml").is_file():
        return {folder.resolve().name: find_lesson(str(folder.resolve()))}
    read_glossary(folder)
    return {slug: each for track in read_course(folder) for slug, each in track.lessons.items()}
