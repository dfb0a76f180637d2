"""The steps of a trace that are neither the model's nor a change to the world."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import BaseModel

from lessons.lab.values.text import Text


class _Event(BaseModel):
    is_event: ClassVar[bool] = True

    @property
    def summary(self) -> str:
        raise NotImplementedError

    def lines(self) -> Iterator[str]:
        yield self.summary


class WaitStep(_Event):
    """On the simulated clock."""

    kind: Literal["wait"] = "wait"
    seconds: float
    # A request was open meanwhile, as when a timeout runs out.
    is_for_an_answer: bool = False

    @property
    def summary(self) -> str:
        why = " for an answer" if self.is_for_an_answer else ""
        return f"your program waited {self.seconds:g} simulated seconds{why}"


class RestartStep(_Event):
    kind: Literal["restart"] = "restart"
    was_killed: bool

    @property
    def summary(self) -> str:
        how = "was killed, and started" if self.was_killed else "was started"
        return f"your program {how} again on the same world"


class McpStep(_Event):
    """One request to an MCP server, with its answer. Both are JSON."""

    kind: Literal["mcp"] = "mcp"
    server: Text
    method: Text
    # The tool, prompt or resource that it is about.
    name: Text = ""
    params: Text = ""
    result: Text = ""
    is_error: bool = False

    @property
    def summary(self) -> str:
        asked = f"{self.method} {self.name}".strip()
        answer = "an error" if self.is_error else "a result"
        return f"the MCP server {self.server} was sent {asked}, and gave {answer}"

    def lines(self) -> Iterator[str]:
        answer = f"{'error ' if self.is_error else ''}{self.result}"
        yield f"mcp {self.server}: {self.method} {self.params} -> {answer}"


class EntryStep(_Event):
    """A check calls the program's entry point, or gets its answer."""

    kind: Literal["entry", "return"]
    text: Text

    @property
    def summary(self) -> str:
        return f"{'the check called' if self.kind == 'entry' else 'it returned'} {self.text}"


EventStep = WaitStep | RestartStep | McpStep | EntryStep
