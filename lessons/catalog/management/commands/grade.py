import sys
from argparse import ArgumentParser
from datetime import UTC, datetime
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.catalog.folders import find_lesson
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.worker import terminal
from lessons.lab.worker.grader import Grader, find_timezone, too_large_message
from lessons.sandbox.config import KIB, SandboxError

COULD_NOT_GRADE = 2


class Command(BaseCommand):
    help = (
        "Grade programs in the site's sandbox. Exit 0: all passed; 1: not all; 2: could not grade."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("lesson", help="a bundled lesson's slug, or a lesson's folder")
        parser.add_argument("files", nargs="+", type=Path, metavar="file")
        parser.add_argument("--json", action="store_true", help="print one report a line")
        parser.add_argument("--trace", action="store_true", help="also print the agent's steps")
        parser.add_argument("--timezone", default="UTC", help="the learner's zone (default: UTC)")
        parser.add_argument("--now", type=_moment, help="set the clock, as in 2026-03-29T00:59Z")
        parser.add_argument("--seed", type=int, help="repeat a run's hidden data")

    def handle(self, *args: Any, files: list[Path], **options: Any) -> None:
        if not (zone := find_timezone(options["timezone"])):
            raise CommandError(
                f"{options['timezone']} is not a time zone. One is named like Europe/Madrid.",
                returncode=COULD_NOT_GRADE,
            )
        verdicts = set()
        try:
            lesson = find_lesson(options["lesson"])
            programs = [_read(path) for path in files]
            with Grader(settings.SANDBOX) as grader:
                for path, program in zip(files, programs, strict=True):
                    report = _grade(
                        grader,
                        lesson,
                        program,
                        timezone=zone,
                        seed=options["seed"],
                        now=options["now"],
                    )
                    verdicts.add(report.verdict)
                    if options["json"]:
                        self.stdout.write(report.model_dump_json(ensure_ascii=True))
                    else:
                        self.stdout.write(terminal.describe(str(path), report, options["trace"]))
        except (LessonError, SandboxError, OSError) as error:
            raise CommandError(error, returncode=COULD_NOT_GRADE) from error
        if verdicts != {Verdict.PASSED}:
            sys.exit(COULD_NOT_GRADE if Verdict.UNAVAILABLE in verdicts else 1)


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _most_bytes() -> int:
    """A file longer than this is over the limit whatever its line ends are."""
    return 2 * settings.SANDBOX.limits.program_kib * KIB + 4


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_most_bytes() + 1)


def _grade(grader: Grader, lesson: LessonSource, data: bytes, **conditions: Any) -> Report:
    if len(data) > _most_bytes():
        return Report(verdict=Verdict.STOPPED, message=too_large_message(grader.limits))
    try:
        code = decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        message = "Python cannot read this file, because it is not UTF-8 text. Save it as UTF-8."
        return Report(verdict=Verdict.CRASHED, message=message)
    return grader.grade(lesson, code, **conditions)
