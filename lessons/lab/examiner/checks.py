"""How a lesson's `checks.py` marks its functions, and how a check fails."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias

from lessons.lab.values.invisible import difference
from lessons.lab.values.report import Verdict

if TYPE_CHECKING:
    from lessons.lab.examiner.trace import ToolUse

# Where to look: a line's number; a name that the program defines, or else text on one of its
# lines; several of those, of which the first found counts; or a call in its trace.
Place: TypeAlias = "int | str | tuple[str, ...] | ToolUse | None"


class Failure(Exception):
    """The program is at fault, and this says how."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        at: Place = None,
        verdict: Verdict = Verdict.FAILED,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.at = at
        self.verdict = verdict


Role = Literal["prepare", "check", "summary", "explain"]


@dataclass(frozen=True)
class Hook:
    role: Role
    function: Callable[..., Any]

    @property
    def label(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


def check(function: Callable[..., None]) -> Hook:
    """One thing that the program must do. Checks run in order, up to the first that fails."""
    if not function.__doc__:
        raise TypeError(f"The check {function.__name__} needs a docstring: that is its label.")
    return Hook("check", function)


def prepare(function: Callable[..., None]) -> Hook:
    """Runs before the program's first start: the place to hide rows in the shop."""
    return Hook("prepare", function)


def summary(function: Callable[..., Any]) -> Hook:
    """Yields the lines that follow the program's own output."""
    return Hook("summary", function)


def explain(function: Callable[..., None]) -> Hook:
    """Is given the lab and a crash, and may `fail` with better words than the usual ones."""
    return Hook("explain", function)


def fail(message: str, *, hint: str = "", at: Place = None) -> NoReturn:
    raise Failure(message, hint, at)


def expect(condition: object, message: str, *, hint: str = "", at: Place = None) -> None:
    if not condition:
        fail(message, hint=hint, at=at)


def expect_equal(
    seen: object, expected: object, what: str, *, hint: str = "", at: Place = None
) -> None:
    if seen != expected:
        message = f"{what} is {seen!r:.300}, where {expected!r:.300} was expected."
        fail(f"{message} {difference(seen, expected)}".strip(), hint=hint, at=at)
