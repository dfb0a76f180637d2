"""What each kind of part of a world must answer: how it is built, and what changed in it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, TypeVar

from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.values.changes import ChangeStep
from lessons.lab.values.events import McpStep
from lessons.lab.values.views import View

# The most rows or files that one step of a trace lists.
LISTED = 20


class Look(Protocol):
    """A part at one moment. It never changes, and while the part does not, it is given again."""

    def changes_since(self, earlier: Self) -> Sequence[object]: ...

    def steps_since(self, earlier: Self, budget: TextBudget) -> Iterator[ChangeStep | McpStep]: ...


ItsLook = TypeVar("ItsLook", bound=Look)


@dataclass(frozen=True)
class Folders:
    # The program owns this one, so nothing in it is trusted.
    program: Path
    scratch: Path


class Part(Protocol[ItsLook]):
    """As every start finds it."""

    def initial(self) -> ItsLook: ...

    def build(self, folders: Folders) -> Callable[[], ItsLook]:
        """Returns the way to look at it, which raises a Failure if the program has ruined it."""

    def view(self, after: ItsLook, said: str, tried: Sequence[ItsLook]) -> View:
        """`said` is the report's message, and `tried` the last look of each start."""
