import os
from argparse import ArgumentParser
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from lessons.catalog.folders import BUNDLED_COURSE, find_lesson, read_course, read_glossary
from lessons.catalog.mutation.mutants import TooMuch
from lessons.catalog.mutation.scoring import (
    SEED,
    TARGET_PERCENT,
    Findings,
    Mutation,
    Outcome,
    Score,
)
from lessons.catalog.verification import Expectation, verify
from lessons.lab.values.harmless import HARMLESS_FILE
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.report import Verdict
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
        parser.add_argument(
            "--mutants",
            action="store_true",
            help="also list the mutants of each solution that pass, and the rewrites that fail",
        )

    def handle(self, *args: Any, folder: Path, mutants: bool, **options: Any) -> None:
        try:
            lessons = _lessons_in(folder)
            with Grader(settings.SANDBOX) as grader, ThreadPoolExecutor(os.cpu_count()) as pool:
                found = pool.map(lambda lesson: verify(grader, lesson), lessons.values())
                faulty = [s for s, p in zip(lessons, found, strict=True) if not self._show(s, p)]
                faults = [f"Not proved: {', '.join(faulty)}"] if faulty else []
                if mutants:
                    faults += self._mutate(grader, pool, lessons)
        except (LessonError, SandboxError, OSError) as error:
            raise CommandError(error) from error
        if faults:
            raise CommandError("\n".join(faults))

    def _mutate(
        self, grader: Grader, pool: Executor, lessons: dict[str, LessonSource]
    ) -> list[str]:
        """Returns what makes the command fail."""
        scores, faults = [], []
        for slug, lesson in lessons.items():
            try:
                mutation, run = Mutation(lesson), partial(_outcome, grader, lesson)
            except TooMuch as error:
                faults.append(f"{slug}: {error}")
                continue
            if fault := run(mutation.solution).fault:
                self.stdout.write(f"\n{slug}: no mutant was run. The solution: {fault}")
                faults.append(f"{slug}: the solution must pass before its mutants can be judged")
                continue
            names = [each.name for each in mutation.expectations]
            outcomes = dict(zip(names, pool.map(run, mutation.expectations), strict=True))
            findings = mutation.findings(outcomes, lesson.harmless)
            self._show_score(slug, findings.score)
            self._show_findings(findings)
            scores.append(findings.score)
            to_mend = {
                "a rewrite fails": findings.failed_rewrites,
                "a mutant gets no verdict": findings.ungraded,
                f"{HARMLESS_FILE} lists a mutant that is no survivor": findings.stale,
            }
            faults += [f"{slug}: {what}" for what, found in to_mend.items() if found]
        total = Score.total(scores)
        if scores:
            self._show_score("In all", total)
        if not total.meets_target:
            faults.append(f"{total.rate} of mutants are caught. The target is {TARGET_PERCENT}%.")
        return faults

    def _show_score(self, title: str, score: Score) -> None:
        self.stdout.write(
            f"\n{title}: {score.made} mutants made, {score.caught} caught, "
            f"{score.harmless} listed as harmless, {score.surviving} surviving\n"
            f"  {score.rate} caught without the listed ones, {score.rate_of_all} with them; "
            f"{score.failed_rewrites} of {score.rewrites} rewrites fail"
        )

    def _show_findings(self, findings: Findings) -> None:
        for mutant in findings.survivors:
            self.stdout.write(f"  survives, line {mutant.place.line}: {mutant.name}")
        for mutant, fault in findings.ungraded:
            self.stdout.write(f"  no verdict, line {mutant.place.line}: {mutant.name}")
            self.stdout.write(indent(fault, " " * 6))
        for name, fault in findings.failed_rewrites.items():
            self.stdout.write(f"  rewrite fails: {name}\n{indent(fault, ' ' * 6)}")
        for name in findings.stale:
            self.stdout.write(f"  listed, but no survivor: {name}")
        self.stdout.flush()

    def _show(self, slug: str, outcomes: dict[str, str]) -> bool:
        faults = {name: fault for name, fault in outcomes.items() if fault}
        self.stdout.write(f"{'FAIL' if faults else 'ok  '}  {slug} ({len(outcomes)} programs)")
        for name, fault in faults.items():
            self.stdout.write(f"      {name}: {fault}")
        return not faults


def _outcome(grader: Grader, lesson: LessonSource, expected: Expectation) -> Outcome:
    grade = partial(
        grader.grade, lesson, expected.program, seed=SEED, for_author=True, to_first_failure=True
    )
    report = grade()
    # On a busy machine any program can run out of time, and that would count as catching it.
    is_late = report.duration_ms >= 1000 * grader.limits.wall_seconds
    if is_late and report.verdict is not Verdict.PASSED:
        report = grade()
    return Outcome(report.verdict, expected.fault(report))


def _lessons_in(folder: Path) -> dict[str, LessonSource]:
    if (folder / "lesson.toml").is_file():
        return {folder.resolve().name: find_lesson(str(folder.resolve()))}
    read_glossary(folder)
    return {slug: each for track in read_course(folder) for slug, each in track.lessons.items()}
