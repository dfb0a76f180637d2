import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import UTC, datetime
from importlib.util import decode_source
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.catalog import playground
from lessons.catalog.folders import find_lesson
from lessons.catalog.text_files import MAX_FILE_KIB, text_files_in
from lessons.lab.values.faults import Fault, FaultKind
from lessons.lab.values.manifests import PLAYGROUND, LessonError
from lessons.lab.values.program import MAIN, Program, ProgramError, TooLarge, TooManyFiles
from lessons.lab.values.replies import LIST_KIB, BadReplies, WrittenReply, read_replies
from lessons.lab.values.report import Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.values.world import sql_name
from lessons.lab.worker import terminal
from lessons.lab.worker.grader import Grader, find_timezone, refusal
from lessons.sandbox.config import KIB, Limits, SandboxError

COULD_NOT_GRADE = 2
_HAS_THE_SHOP = "start-return"


class Command(BaseCommand):
    help = (
        "Grade programs in the site's sandbox. Exit 0: all passed; 1: not all; 2: could not grade."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "lesson", help=f"a bundled lesson's slug, a lesson's folder, or {PLAYGROUND}"
        )
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="path", help="a program: a file, or a folder"
        )
        parser.add_argument("--json", action="store_true", help="print one report a line")
        parser.add_argument("--trace", action="store_true", help="also print the agent's steps")
        parser.add_argument(
            "--steps", action="store_true", help="also give each line that ran, with its variables"
        )
        parser.add_argument("--timezone", default="UTC", help="the learner's zone (default: UTC)")
        parser.add_argument("--now", type=_moment, help="set the clock, as in 2026-03-29T00:59Z")
        parser.add_argument("--seed", type=int, help="repeat a run's hidden data")
        parser.add_argument(
            "--message", help="talk to the agent: this is its sys.argv[1], and no check is run"
        )
        parser.add_argument(
            "--fault",
            type=_fault,
            action="append",
            default=[],
            metavar="KIND[:TIMES]",
            help=f"have the model misbehave, and run no check. KIND: {', '.join(FaultKind)}. "
            "TIMES: a number (default: 1), or always",
        )
        parser.add_argument(
            "--replies",
            type=Path,
            metavar="FILE",
            help='be the model, and run no check. FILE is a JSON list of replies: {"text": ...}, '
            '{"calls": [{"name": ..., "arguments": ...}]}, both, or null for the practice '
            "model's own",
        )
        parser.add_argument(
            "--world",
            metavar="LESSON",
            help=f"for {PLAYGROUND}: the lesson whose world it has, or none (default: the shop)",
        )

    def handle(self, *args: Any, files: list[Path], **options: Any) -> None:
        if not (zone := find_timezone(options["timezone"])):
            raise CommandError(
                f"{options['timezone']} is not a time zone. One is named like Europe/Madrid.",
                returncode=COULD_NOT_GRADE,
            )
        verdicts = set()
        is_playground = options["lesson"].strip().lower() == PLAYGROUND
        message, faults, world = options["message"], options["fault"], options["world"]
        if world is not None and not is_playground:
            raise CommandError(
                f"A lesson has its own world. --world is for {PLAYGROUND}.",
                returncode=COULD_NOT_GRADE,
            )
        replies = _replies(options["replies"]) if options["replies"] else None
        try:
            lesson = _playground(world) if is_playground else find_lesson(options["lesson"])
            programs = [_read(path, lesson) for path in files]
            with Grader(settings.SANDBOX) as grader:
                for path, program in zip(files, programs, strict=True):
                    if isinstance(program, ProgramError):
                        report = refusal(program)
                    else:
                        report = grader.grade(
                            lesson,
                            program,
                            timezone=zone,
                            seed=options["seed"],
                            now=options["now"],
                            graded=not (is_playground or faults) and message is replies is None,
                            prepared=replies is not None and message is None,
                            arguments=[] if message is None else [message],
                            faults=faults,
                            steps=options["steps"],
                            replies=replies or [],
                        )
                    verdicts.add(report.verdict)
                    if options["json"]:
                        self.stdout.write(
                            report.model_dump_json(ensure_ascii=True, exclude={"timeline"})
                        )
                    else:
                        self.stdout.write(terminal.describe(str(path), report, options["trace"]))
        except (LessonError, SandboxError, OSError) as error:
            raise CommandError(error, returncode=COULD_NOT_GRADE) from error
        if verdicts != {Verdict.PASSED}:
            sys.exit(COULD_NOT_GRADE if Verdict.UNAVAILABLE in verdicts else 1)


def _playground(world: str | None) -> LessonSource:
    if world and world.strip().lower() == "none":
        return playground.source()
    return playground.source(find_lesson(world or _HAS_THE_SHOP))


def _fault(text: str) -> Fault:
    kind, _, times = map(str.strip, text.lower().replace("-", "_").partition(":"))
    try:
        return Fault(kind=FaultKind(kind), times=None if times == "always" else int(times or 1))
    except ValueError as error:
        raise ArgumentTypeError(
            f"{text} is not a fault. Give one of {', '.join(FaultKind)}, "
            "and after it :2 or :always if once is not enough."
        ) from error


def _replies(path: Path) -> list[WrittenReply | None]:
    try:
        with path.open("rb") as file:
            return read_replies(file.read(LIST_KIB * KIB + 1))
    except (OSError, BadReplies) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise CommandError(f"--replies {path}: {cause}", returncode=COULD_NOT_GRADE) from error


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read(path: Path, lesson: LessonSource) -> Program | ProgramError:
    """A folder may be a download, which also has the lesson's own files."""
    limits = settings.SANDBOX.limits
    paths = {MAIN: path}
    if path.is_dir():
        world = lesson.world
        theirs = {*world.paths, *map(sql_name, world.databases), *lesson.manifest.keeps}
        found = ((each.relative_to(path).as_posix(), each) for each in text_files_in(path))
        own = (pair for pair in found if pair[0] not in theirs)
        paths = dict(islice(own, limits.program_files + len(lesson.given) + 1))
        if len(paths) > limits.program_files + len(lesson.given):
            return TooManyFiles(limits)
    try:
        return Program((name, _text(name, each, lesson, limits)) for name, each in paths.items())
    except ProgramError as error:
        return error


def _text(name: str, path: Path, lesson: LessonSource, limits: Limits) -> str:
    # A file longer than this is over the limit whatever its line ends are.
    most = 2 * (MAX_FILE_KIB if name in lesson.given else limits.program_kib) * KIB + 4
    with path.open("rb") as file:
        if len(data := file.read(most + 1)) > most:
            raise TooLarge(limits)
    try:
        return decode_source(data) if name.endswith(".py") else data.decode()
    except (SyntaxError, UnicodeError, LookupError) as error:
        which = "this file" if name == MAIN else name
        raise ProgramError(
            f"Python cannot read {which}, because it is not UTF-8 text. Save it as UTF-8."
        ) from error
