"""How a lesson's `checks.py` marks its functions, and how a check fails."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from lessons.lab.examiner.failures import At, Failure
from lessons.lab.values.invisible import difference

Role = Literal["prepare", "check", "requirement", "summary", "picture", "explain"]


@dataclass(frozen=True)
class Hook:
    role: Role
    function: Callable[..., Any]

    @property
    def label(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


def check(function: Callable[..., None]) -> Hook:
    """One thing that the program must do. Checks run in order, up to the first that fails."""
    return _labelled("check", function)


def requirement(function: Callable[..., None]) -> Hook:
    """One line of a scorecard. If the checks pass, every requirement is tried."""
    return _labelled("requirement", function)


def _labelled(role: Role, function: Callable[..., None]) -> Hook:
    if not function.__doc__:
        raise TypeError(f"The {role} {function.__name__} needs a docstring: that is its label.")
    return Hook(role, function)


def prepare(function: Callable[..., None]) -> Hook:
    """Runs before the program's first start: the place to hide rows and files in its world."""
    return Hook("prepare", function)


def summary(function: Callable[..., Any]) -> Hook:
    """Yields the lines that follow the program's own output."""
    return Hook("summary", function)


def picture(function: Callable[..., Any]) -> Hook:
    """Yields pictures of the run, whatever its verdict."""
    return Hook("picture", function)


def explain(function: Callable[..., None]) -> Hook:
    """Is given the lab and a crash, and may `fail` with better words than the usual ones."""
    return Hook("explain", function)


def fail(message: str, *, hint: str = "", at: At = None) -> NoReturn:
    raise Failure(message, hint, at)


def expect(condition: object, message: str, *, hint: str = "", at: At = None) -> None:
    if not condition:
        fail(message, hint=hint, at=at)


def expect_equal(
    seen: object, expected: object, what: str, *, hint: str = "", at: At = None
) -> None:
    if seen != expected:
        message = f"{what} is {seen!r:.300}, where {expected!r:.300} was expected."
        fail(f"{message} {difference(seen, expected)}".strip(), hint=hint, at=at)
