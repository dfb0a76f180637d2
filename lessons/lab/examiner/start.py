"""One start of the learner's program, as a check sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lessons.lab.examiner.execution import Execution
from lessons.lab.examiner.failures import Failure, Raised, in_context
from lessons.lab.examiner.pacing import Piece
from lessons.lab.examiner.responder import Sent
from lessons.lab.examiner.trace import Attempt, ToolUse, Trace
from lessons.lab.examiner.worlds.disk import read_plain_file
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.world import World
from lessons.lab.values import probes
from lessons.lab.values.conversation import Conversation, Reply, Tool
from lessons.lab.values.mcp import McpMessage
from lessons.sandbox.config import KIB

_FILE_BYTES = 64 * KIB


class Start(Execution):
    """Authors know it as `Program`."""

    @property
    def last_output(self) -> str:
        return self._supervisor.output.text()

    @property
    def has_ended(self) -> bool:
        return self._supervisor.has_ended

    @property
    def sent(self) -> list[Sent]:
        return self._responder.sent

    @property
    def attempts(self) -> list[Attempt]:
        return self.trace.attempts

    @property
    def embedded(self) -> list[list[tuple[str, Sequence[float]]]]:
        return self.trace.embedded

    @property
    def mcp_messages(self) -> list[McpMessage]:
        return self.trace.mcp_messages

    @property
    def was_killed(self) -> bool:
        """As the kernel does to a process when the machine is out of memory."""
        return self._supervisor.was_killed

    @property
    def output(self) -> str:
        return self.printed.text()

    @property
    def world(self) -> World:
        """As the program left it when it ended."""
        return self.trace.world

    @property
    def shop(self) -> Database:
        return self.world.shop

    @property
    def model_calls(self) -> int:
        return self.trace.model_calls

    @property
    def requests(self) -> list[Conversation]:
        return self.trace.requests

    @property
    def replies(self) -> list[Reply]:
        return self.trace.replies

    @property
    def tools(self) -> dict[str, Tool]:
        """Every tool that any request offered."""
        return {name: tool for chat in self.requests for name, tool in chat.tools.items()}

    @property
    def answer(self) -> str:
        return self.trace.answer

    @property
    def streams(self) -> list[list[Piece]]:
        """Each stream's pieces of text, and what it printed of each before the next was sent."""
        if not self._responder.pacer:
            raise RuntimeError("Only a start with paced=True has streams.")
        return self._responder.pacer.streams

    def uses_of(self, name: str) -> list[ToolUse]:
        return self.trace.uses_of(name)

    def read_shop(self) -> Database:
        return self.read_world().shop

    @property
    def last_world(self) -> World:
        return self._world.last

    def read_file(self, name: str) -> str | None:
        """The start of a file that the program wrote in its folder, if there is such a file."""
        try:
            data = read_plain_file(self._supervisor.folder, name, _FILE_BYTES)
        except OSError:
            return None
        return data.decode(errors="replace")

    def defines(self, *names: str) -> bool:
        return bool(self.probe(_defines, names))

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call one of the program's functions. Arguments and result are plain data."""
        return self.call_into(Trace(self._world.last), name, args, kwargs)

    def call_into(
        self, trace: Trace, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        try:
            return self._ask_later({"function": name, "args": args, "kwargs": kwargs}, trace)
        except Failure as failure:
            printed = self._supervisor.output
            if isinstance(failure, Raised) and not self.defines(name):
                raise Failure(f"Your program has no function named `{name}`.") from None
            # That question is not the last call.
            self._responder.trace, self._supervisor.output = trace, printed
            shown = call_in_words(name, args, kwargs, chars=120)
            raise in_context(failure, f"The check called `{shown}`.") from None

    def probe(self, function: Callable[..., object], /, *args: Any, **kwargs: Any) -> Any:
        """Run a self-contained function in the program's process, with its module as argument."""
        request = {"probe": probes.pack(function), "args": args, "kwargs": kwargs}
        try:
            return self._ask_later(request, Trace(self._world.last))
        except Failure as failure:
            raise in_context(failure, "The check tried your code.") from None


def call_in_words(name: str, args: Sequence[Any], kwargs: Mapping[str, Any], chars: int) -> str:
    shown = ", ".join([*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())])
    return f"{name}({shown[:chars]}{'…' if len(shown) > chars else ''})"


def _defines(program: object, names: list[str]) -> bool:
    return all(hasattr(program, name) for name in names)
