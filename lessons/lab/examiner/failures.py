"""How the examiner says that the program is at fault."""

from typing import Protocol, TypeAlias

from lessons.lab.values.crashes import Crash
from lessons.lab.values.program import Place
from lessons.lab.values.report import Verdict

# The most of a message or a hint that a report keeps.
MESSAGE_CHARS = 1500


class UseOfATool(Protocol):
    name: str
    answered: bool


# Where to look: a place; a line of main.py; a name that the program defines, or else text on one
# of its lines; several of those, of which the first found counts; or a call in its trace.
At: TypeAlias = Place | int | str | tuple[str, ...] | UseOfATool | None


class Failure(Exception):
    """The program is at fault, and this says how."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        at: At = None,
        verdict: Verdict = Verdict.FAILED,
        is_out_of_time: bool = False,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.at = at
        self.verdict = verdict
        self.is_out_of_time = is_out_of_time


class Raised(Failure):
    """The program, or a function of it that a check called, raised an exception."""

    def __init__(self, failure: Failure, crash: Crash) -> None:
        super().__init__(failure.message, failure.hint, failure.at, failure.verdict)
        self.crash = crash


def in_context(failure: Failure, context: str) -> Failure:
    """Say what the check was doing. The program's own run was fine, so this is no crash."""
    verdict = Verdict.STOPPED if failure.verdict is Verdict.STOPPED else Verdict.FAILED
    placed = Failure(
        f"{context} {failure.message}", failure.hint, failure.at, verdict, failure.is_out_of_time
    )
    return Raised(placed, failure.crash) if isinstance(failure, Raised) else placed
