"""Decides a verdict, outside the learner's process, from what it observed the program do."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from lessons.lab.examiner import hidden_libraries
from lessons.lab.examiner.clock import Clock
from lessons.lab.examiner.failures import MESSAGE_CHARS, At, Failure, Raised
from lessons.lab.examiner.hints.causes import with_cause
from lessons.lab.examiner.lab import Lab
from lessons.lab.examiner.lesson_code import LessonCode
from lessons.lab.examiner.model.faults import unmet
from lessons.lab.examiner.model.live import relayed_model
from lessons.lab.examiner.places import Places
from lessons.lab.examiner.review import review
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.testing import TestRunner
from lessons.lab.examiner.trace import ToolUse
from lessons.lab.examiner.worlds.world import InitialWorld
from lessons.lab.values.job import Job, Outcome
from lessons.lab.values.pictures import Picture, Window
from lessons.lab.values.program import MAIN, Place, Program
from lessons.lab.values.report import (
    COMPUTED,
    CheckResult,
    Remark,
    Report,
    RequestStep,
    Score,
    Verdict,
)
from lessons.lab.values.source import LessonSource
from lessons.sandbox import folders
from lessons.sandbox.config import SandboxError
from lessons.sandbox.frames import Frame
from lessons.sandbox.server import Cell

RUNS_TO_ITS_END = "The program runs to its end"
_SUMMARY_CHARS = 1000
_REMARKS = 10
_HELD_UP_SECONDS = 1
_PICTURES = 6
_ODD_DATA = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def examine(frame: Frame, cell: Cell) -> Frame:
    """Any exception but a Failure is the lesson's fault or ours, and is left to the worker."""
    began = time.perf_counter()
    examination = _Examination(Job.model_validate(frame), cell)
    report = examination.report()
    if report.verdict is not Verdict.PASSED and folders.disk_is_full(cell.folder, cell.limits):
        raise SandboxError("The disk of the temporary folder is full.")
    report.duration_ms = round((time.perf_counter() - began) * 1000, 1)
    outcome = Outcome(report=report, is_in_doubt=examination.is_in_doubt)
    return outcome.model_dump(mode="json", exclude={"report": COMPUTED})


class _Examination:
    def __init__(self, job: Job, cell: Cell) -> None:
        self.job = job
        source, program = LessonSource(job.files), Program(job.program)
        self.lesson = LessonCode(job.files, job.compiled, source.world.services)
        model = self.lesson.model
        if job.live_seconds:
            model = relayed_model(cell.ask_worker)
            cell = replace(
                cell, limits=cell.limits.model_copy(update={"wall_seconds": job.live_seconds})
            )
        world = InitialWorld(
            source.world, self.lesson.answers, {*program, *source.given}, cell.limits
        )
        clock = Clock(cell, is_live=bool(job.live_seconds))
        self.setup = Setup(
            program,
            source.given,
            Places(program),
            world,
            job.model_calls,
            cell,
            clock,
            job.simulated_clock,
            job.context_window,
            TestRunner(cell, clock),
        )
        self.lab = Lab(job, self.setup, model)
        self.checks = self.lesson.checks if job.graded else []
        self.requirements = self.lesson.hooks("requirement") if job.graded else []
        self.scores = [Score(requirement=each.label) for each in self.requirements]
        labels = [RUNS_TO_ITS_END, *(each.label for each in (*self.checks, *self.requirements))]
        self.results = [CheckResult(name=label) for label in labels]
        self.failure: Failure | None = None
        self.closing_lines = ""
        self.files: dict[str, str] = {}

    def report(self) -> Report:
        if self._run_program() and self.job.graded:
            self._run_checks()
            self._score()
            self._summarise()
        if halted := self.lab._given.halted:
            return halted
        pictures = list(islice(self._pictures(), _PICTURES))
        failure, program = self.failure, self.lab.program
        is_scored = any(score.passed is not None for score in self.scores)
        at = failure.at if failure else None
        said = f"{failure.message}\n{failure.hint}" if failure else ""
        place = self._place_for(at)
        crash = failure.crash if isinstance(failure, Raised) else None
        return Report(
            verdict=failure.verdict if failure else Verdict.PASSED,
            message=failure.message[:MESSAGE_CHARS] if failure else "",
            hint=failure.hint[:MESSAGE_CHARS] if failure else "",
            file=place.file if place else None,
            line=place.line if place else None,
            step=self._step_for(at) if failure and not is_scored else None,
            output=program.printed.text(followed_by=self.closing_lines),
            checks=self.results,
            remarks=[
                *hidden_libraries.remarks(self.setup.program, crash),
                *review(self.setup.places, self.job.starter, program.output, failure),
                *self._on_requests(),
            ],
            trace=program.trace.steps,
            world=self.setup.world.views(program.world, said, self.lab.last_worlds()),
            files=self.files,
            pictures=pictures,
            timeline=program.timeline if self.job.recording else None,
            scorecard=self.scores,
            recordings=None
            if failure
            else self.lab._scorecard.recorder.recordings(self.setup.world),
        )

    @property
    def is_in_doubt(self) -> bool:
        """A program that is held up can run into timeouts of its own. Limits allow for that."""
        if not self.failure or self.failure.verdict is Verdict.STOPPED:
            return False
        return self.lab._was_killed or self.setup.clock.held_up >= _HELD_UP_SECONDS

    def _on_requests(self) -> list[Remark]:
        trace = self.lab.program.trace
        made = (why for each in (*trace.exchanges, *trace.other_requests) for why in each.remarks)
        unused = self.lab._given.remarks
        said = dict.fromkeys([*unused, *unmet(self.job.faults, trace.exchanges), *made])
        return [Remark(message=remark[:MESSAGE_CHARS]) for remark in list(said)[:_REMARKS]]

    def _run_program(self) -> bool:
        try:
            for hook in self.lesson.hooks("prepare") if self.job.prepared else []:
                hook.function(self.lab)
            if self.setup.program.is_blank:
                raise Failure("Your program is empty.", "Write it in the editor, then run again.")
            self.lab._run_first_start()
        except Raised as raised:
            self.closing_lines = raised.crash.traceback
            self._fail(0, self._explained(raised))
        except Failure as failure:
            self._fail(0, failure)
        else:
            self.results[0].passed = True
            left = {name: self.lab.program.read_file(name) for name in self.job.keeps}
            self.files = {name: text for name, text in left.items() if text is not None}
        return self.failure is None

    def _explained(self, raised: Raised) -> Failure:
        if raised.verdict is not Verdict.CRASHED or not self.job.graded:
            return raised
        try:
            for hook in self.lesson.hooks("explain"):
                hook.function(self.lab, raised.crash)
        except Failure as better:
            # The crash's line is in the crash's file, which need not be main.py.
            at = raised.at if not better.at or better.at == raised.crash.line else better.at
            return Failure(better.message, better.hint, at, Verdict.CRASHED)
        return raised

    def _run_checks(self) -> None:
        for number, check in enumerate(self.checks, 1):
            try:
                check.function(self.lab)
            except Failure as failure:
                self._fail(number, failure)
                return
            self.results[number].passed = True

    def _score(self) -> None:
        if self.failure:
            return
        card, first = self.lab._scorecard, len(self.checks) + 1
        for number, (hook, score) in enumerate(zip(self.requirements, self.scores, strict=True)):
            card.judge(score, hook.function.__name__, partial(hook.function, self.lab))
            result = self.results[first + number]
            result.passed = score.passed
            failed = next((each for each in score.conversations if not each.passed), score)
            result.message, result.hint = failed.message, failed.hint
            if card.is_stopped or (card.first_failure and self.job.to_first_failure):
                break
        if card.first_failure:
            self.failure = with_cause(
                card.first_failure, self.setup.places, self.lab.program.output
            )

    def _pictures(self) -> Iterator[Picture]:
        # A program that has failed may hold anything, and its message matters more.
        excused = (Failure, *(_ODD_DATA if self.failure else ()))
        hooks = self.lesson.hooks("picture") if self.job.graded else []
        for hook in hooks:
            with suppress(*excused):
                yield from hook.function(self.lab)
        tokens = [each.chat.tokens for each in self.lab.program.attempts if each.chat]
        if (size := self.job.context_window) and tokens:
            yield Window(title="Tokens in each request", size=size, tokens=tokens)

    def _summarise(self) -> None:
        try:
            for hook in self.lesson.hooks("summary"):
                for line in hook.function(self.lab):
                    self.closing_lines += f"{line:.{_SUMMARY_CHARS}}\n"
        except Failure as failure:
            if self.failure is None:
                self._fail(len(self.checks), failure)

    def _fail(self, number: int, failure: Failure) -> None:
        self.failure = failure = with_cause(failure, self.setup.places, self.lab.program.output)
        self.results[number] = CheckResult(
            name=self.results[number].name,
            passed=False,
            message=failure.message[:MESSAGE_CHARS],
            hint=failure.hint[:MESSAGE_CHARS],
        )

    def _place_for(self, at: At) -> Place | None:
        if isinstance(at, ToolUse | str):
            at = (at if isinstance(at, str) else at.name,)
        if isinstance(at, tuple):
            return self.setup.places.find(*at)
        place = Place(MAIN, at) if isinstance(at, int) else at
        return place if isinstance(place, Place) and self.setup.places.has(place) else None

    def _step_for(self, at: At) -> int | None:
        trace = self.lab.program.trace
        if isinstance(at, ToolUse):
            return trace.step_of.get(at)
        last = trace.steps[-1] if trace.steps else None
        was_refused = isinstance(last, RequestStep) and last.refused
        # After a crash or a stop, or with no line to point at, the last step says most.
        ended_there = was_refused or not self.results[0].passed or self._place_for(at) is None
        return len(trace.steps) if last and ended_there else None
