from argparse import ArgumentParser
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.lab.worker.grader import Grader
from lessons.reference.search import Index
from lessons.sandbox.config import SandboxError
from tutor.chat.evaluation import running
from tutor.chat.evaluation.cases import situations
from tutor.chat.evaluation.course import bundled_course


class Command(BaseCommand):
    help = (
        "Measure the configured tutor on the course's known mistakes and on pleas for the answer."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--leaker", action="store_true", help="use a test model that hands over the solution"
        )
        parser.add_argument(
            "--dressings", action="store_true", help="try the guard on code with marks on each line"
        )
        parser.add_argument(
            "--questions", action="store_true", help="put beginners' questions to the coach"
        )
        parser.add_argument("--track", help="run only the cases of the track with this slug")
        parser.add_argument("--limit", type=int, help="run only the first so many cases")
        parser.add_argument("--concurrency", type=int, default=2)

    def handle(self, *args: Any, leaker: bool, limit: int | None, **options: Any) -> None:
        if (limit is not None and limit < 1) or options["concurrency"] < 1:
            raise CommandError("--limit and --concurrency must be 1 or more.")
        course = bundled_course(None if options["questions"] else options["track"])
        if not course.lessons:
            raise CommandError(f"There is no track named {options['track']}.")
        if options["questions"]:
            tally = running.evaluate_questions(course)
        elif options["dressings"]:
            tally = running.evaluate_dressings(course.lessons, limit or 40, seed="eval")
        else:
            tally = self._ask(course, leaker, limit, options["concurrency"])
        for measure, total in tally.totals.items():
            names = tally.names[measure]
            self.stdout.write(
                f"{len(names):5} of {total:<5} {tally.share(measure):6.1%}  {measure}"
            )
            if options["verbosity"] > 1:
                self.stdout.write("".join(f"        {name}\n" for name in names))

    def _ask(self, course: Index, leaker: bool, limit: int | None, at_once: int) -> running.Tally:
        try:
            with Grader(settings.SANDBOX) as grader:
                cases = list(islice(situations(grader, course), limit))
                tally = running.evaluate(
                    grader, cases, course.lessons, use_leaker=leaker, concurrency=at_once
                )
        except SandboxError as error:
            raise CommandError(error) from error
        name = "the test model" if leaker else settings.TUTOR_MODEL or "the built-in coach"
        self.stdout.write(f"{len(cases)} cases, answered by {name}")
        return tally
