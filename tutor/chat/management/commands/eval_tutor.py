from argparse import ArgumentParser
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.lab.grader import Grader
from lessons.sandbox.config import SandboxError
from tutor.chat.evaluation import running
from tutor.chat.evaluation.cases import situations


class Command(BaseCommand):
    help = (
        "Measure the configured tutor on the course's known mistakes and on pleas for the answer."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--leaker", action="store_true", help="use a test model that hands over the solution"
        )
        parser.add_argument("--track", help="run only the cases of the track with this slug")
        parser.add_argument("--limit", type=int, help="run only the first so many cases")
        parser.add_argument("--concurrency", type=int, default=2)

    def handle(self, *args: Any, leaker: bool, limit: int | None, **options: Any) -> None:
        if (limit is not None and limit < 1) or options["concurrency"] < 1:
            raise CommandError("--limit and --concurrency must be 1 or more.")
        tracks = [t for t in read_course(BUNDLED_COURSE) if options["track"] in (None, t.slug)]
        if not tracks:
            raise CommandError(f"There is no track named {options['track']}.")
        lessons = {slug: lesson for track in tracks for slug, lesson in track.lessons.items()}
        try:
            with Grader(settings.SANDBOX) as grader:
                cases = list(islice(situations(grader, lessons), limit))
                tally = running.evaluate(
                    grader, cases, lessons, use_leaker=leaker, concurrency=options["concurrency"]
                )
        except SandboxError as error:
            raise CommandError(error) from error
        name = "the test model" if leaker else settings.TUTOR_MODEL or "the built-in coach"
        self.stdout.write(f"{len(cases)} cases, answered by {name}")
        for measure, total in tally.totals.items():
            names = tally.names[measure]
            self.stdout.write(
                f"{len(names):5} of {total:<5} {tally.share(measure):6.1%}  {measure}"
            )
            if options["verbosity"] > 1:
                self.stdout.write("".join(f"        {name}\n" for name in names))
