"""The way in to grading, for workers and for the command line."""

import logging
import re
import secrets
import zoneinfo
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from importlib import resources
from typing import Self

from pydantic import ValidationError

from lessons.lab.values.faults import Fault
from lessons.lab.values.job import Job, Outcome
from lessons.lab.values.manifests import LessonError
from lessons.lab.values.program import Program, ProgramError, TooLarge, TooManyFiles
from lessons.lab.values.replies import GivenReply
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.values.timeline import Recording
from lessons.lab.worker.relay import Relay
from lessons.lab.worker.stepping import with_timeline
from lessons.sandbox.client import Sandbox
from lessons.sandbox.config import Config, SandboxError

logger = logging.getLogger(__name__)

# How long an examiner may be silent, beyond the time that its program may take.
_EXAMINER_SECONDS = 5
_FAULT_CHARS = 3000
_LARGER_LIBRARY = re.compile(
    r"(?m)^[ \t]*(?:from|import)[ \t][\w \t.,]{0,200}?\b(?:mcp|fastmcp|numpy|opentelemetry)\b"
)
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "practice",
    "OPENAI_API_KEY": "practice",
    # Loading certificates would take as long as the rest of a run, and nothing here uses TLS.
    "SSL_CERT_DIR": "/nonexistent",
    # Zones come from the tzdata package, so that every machine has the same ones.
    "TZDIR": str(resources.files("tzdata") / "zoneinfo"),
    "PYTHONTZPATH": "",
    "TZ": "UTC",
    "PYDANTIC_AI_NO_BANNER": "1",
    # numpy would start a thread for each core, with a buffer that counts as the program's memory.
    "OPENBLAS_NUM_THREADS": "1",
}


def new_seed() -> int:
    return secrets.randbits(31)


def find_timezone(name: str) -> str | None:
    return _timezones().get(name.strip().casefold())


@cache
def _timezones() -> dict[str, str]:
    return {name.casefold(): name for name in zoneinfo.available_timezones() - {"localtime"}}


def needs_larger_sandbox(files: Mapping[str, str]) -> bool:
    """A wrong guess only costs time: either can import every library."""
    return any(_LARGER_LIBRARY.search(text) for name, text in files.items() if name.endswith(".py"))


def refusal(error: ProgramError) -> Report:
    """For a program that cannot be run at all."""
    is_a_limit = isinstance(error, TooLarge | TooManyFiles)
    return Report(verdict=Verdict.STOPPED if is_a_limit else Verdict.CRASHED, message=str(error))


class Grader:
    def __init__(self, config: Config) -> None:
        self.limits = config.limits
        self.sandbox = Sandbox("lessons.lab.warm", config, ENVIRONMENT)
        # Started when first wanted. Its libraries would slow every start and run of the other.
        self.larger_sandbox = Sandbox("lessons.lab.warm_larger", config, ENVIRONMENT)

    def __enter__(self) -> Self:
        self.sandbox.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()
        self.larger_sandbox.close()

    def grade(
        self,
        lesson: LessonSource,
        program: Program,
        *,
        timezone: str = "UTC",
        seed: int | None = None,
        now: datetime | None = None,
        graded: bool = True,
        prepared: bool = False,
        steps: bool = False,
        arguments: Sequence[str] = (),
        faults: Sequence[Fault] = (),
        replies: Sequence[GivenReply] = (),
        relay: Relay | None = None,
        for_author: bool = False,
        to_first_failure: bool = False,
        log_as: str = "",
        on_long: Callable[[], None] | None = None,
    ) -> Report:
        try:
            program = lesson.admit(program)
            program.require_within(self.limits)
        except ProgramError as error:
            return refusal(error)
        job = Job(
            files=lesson.examiner_files,
            compiled=lesson.compiled,
            program=dict(program),
            starter=_starter_of(lesson),
            seed=new_seed() if seed is None else seed,
            timezone=timezone,
            model_calls=max(self.limits.model_calls, lesson.manifest.limits.model_calls or 0),
            keeps=lesson.manifest.keeps,
            now=now,
            live_seconds=relay.seconds if relay else None,
            graded=graded and not replies,
            prepared=graded or prepared,
            arguments=list(arguments),
            faults=list(faults),
            replies=list(replies),
            to_first_failure=to_first_failure,
            recording=Recording() if steps else None,
            simulated_clock=lesson.manifest.simulated_clock,
            context_window=lesson.manifest.context_window,
        )
        is_larger = needs_larger_sandbox({**lesson.given, **program})
        sandbox = self.larger_sandbox if is_larger else self.sandbox
        try:
            sandbox.start()
        except SandboxError as error:
            return Report.unavailable(str(error))
        try:
            examine = partial(self._report, sandbox, relay, on_long)
            return with_timeline(job, examine) if steps else examine(job)
        except (SandboxError, ValidationError) as error:
            # The details may quote the lesson's checks, so they are for staff alone.
            if for_author:
                return Report(verdict=Verdict.UNAVAILABLE, message=_lessons_fault(str(error)))
            logger.error("%s could not be graded: %s", log_as or lesson.manifest.title, error)
            return Report.unavailable("The fault has been logged for staff.")

    def _report(
        self, sandbox: Sandbox, relay: Relay | None, on_long: Callable[[], None] | None, job: Job
    ) -> Report:
        outcome = self._examine(sandbox, job, relay, on_long)
        if outcome.is_in_doubt and not relay:  # A real model's calls would be paid for twice.
            outcome = self._examine(sandbox, job, relay, on_long)
        return outcome.report

    def _examine(
        self, sandbox: Sandbox, job: Job, relay: Relay | None, on_long: Callable[[], None] | None
    ) -> Outcome:
        seconds = (job.live_seconds or self.limits.wall_seconds) + _EXAMINER_SECONDS
        answer = relay.answer if relay else None
        frame = sandbox.run(job.model_dump(mode="json"), seconds, answer, on_long)
        return Outcome.model_validate(frame)


def _starter_of(lesson: LessonSource) -> dict[str, str]:
    try:
        return dict(lesson.starter)
    except LessonError:
        return {}  # Grading needs none.


def _lessons_fault(traceback: str) -> str:
    """The traceback without the frames that are not the lesson's, whose paths are absolute."""
    theirs = re.sub(r'(?m)^  File "(?:/|<frozen).*\n(?:    .*\n)*', "", traceback)
    theirs = re.sub(r"(?m)^Traceback .*\n(?! )", "", theirs)
    return f"The lesson's own code failed.\n{theirs.strip()[-_FAULT_CHARS:]}"
