"""One start of the learner's program, as a check sees it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from lessons.lab.examiner import stops
from lessons.lab.examiner.explanations import explain_crash
from lessons.lab.examiner.failures import Failure, Raised, in_context
from lessons.lab.examiner.fault_crashes import after_fault, stop_after_fault
from lessons.lab.examiner.output import Output
from lessons.lab.examiner.pacing import Pacer, Piece
from lessons.lab.examiner.responder import Killed, Responder, Sent
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.supervisor import Supervisor
from lessons.lab.examiner.trace import Attempt, ToolUse, Trace
from lessons.lab.examiner.worlds.disk import read_plain_file
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.world import BuiltWorld, World
from lessons.lab.values import probes
from lessons.lab.values.conversation import Conversation, LessonModel, Reply, Tool
from lessons.lab.values.crashes import Crash
from lessons.lab.values.events import RestartStep
from lessons.lab.values.faults import Fault, Kill
from lessons.lab.values.mcp import McpMessage
from lessons.lab.values.order import Order
from lessons.lab.values.report import Verdict
from lessons.sandbox import folders
from lessons.sandbox.config import KIB
from lessons.sandbox.frames import Frame

_FILE_BYTES = 64 * KIB


class _Answer(BaseModel):
    status: int = 0
    value: Any = None
    crash: Crash | None = None


class Start:
    """Authors know it as `Program`."""

    def __init__(self, setup: Setup, model: LessonModel, faults: Sequence[Fault] = ()) -> None:
        self._setup = setup
        self._limits = setup.cell.limits
        self._responder = Responder(setup, model, faults)
        self._supervisor = self._new_supervisor()
        self._world = BuiltWorld(setup.world, Folders(self._supervisor.folder, setup.cell.folder))
        self._responder.world = self._world
        self.initial_world = self._world.last
        self.trace = self._responder.trace = Trace(self._world.last)
        self.printed = self._supervisor.output
        self.times_killed = 0

    def run(
        self,
        timezone: str,
        arguments: Sequence[str],
        clock: datetime | None = None,
        before: Callable[..., object] | None = None,
        paced: bool = False,
        kills: Sequence[Kill] = (),
        imported: bool = False,
    ) -> None:
        if paced:
            self._responder.pacer = pacer = Pacer(lambda: self._supervisor.activity())
            self._supervisor.on_output = pacer.note_output
        self._zone = ZoneInfo(timezone)
        self._origin = clock or datetime.now(UTC)
        self._skew = clock - datetime.now(UTC) if clock else timedelta()
        self.began = self.now()
        server = self._supervisor.server
        addresses = server.environment | self._world.environment(server.url)
        self._order = Order(
            program=dict(self._setup.program),
            given=dict(self._setup.given),
            environment={**addresses, "TZ": timezone},
            before=probes.pack(before) if before else None,
            is_imported=imported,
        )
        self._run_to_its_end(arguments, kills)

    def restart(
        self,
        *arguments: str,
        kills: Sequence[Kill] = (),
        context: str = "The check started your program again, on the world that it had left.",
    ) -> None:
        """`last_call` then has what it did."""
        self._responder.trace = Trace(self._world.last)
        self._replace_process(Output(self._limits.output_kib), was_killed=False)
        try:
            self._run_to_its_end(arguments, kills)
        except Failure as failure:
            raise in_context(failure, context) from None

    def change(
        self,
        model: LessonModel,
        faults: Sequence[Fault] = (),
        states: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """Gives the calls that follow another model, other faults, and more in services' states."""
        if faults and not self._responder.timekeeper:
            raise RuntimeError("Faults that begin after a start need simulated_clock = true.")
        self._responder.model.change(model, faults)
        for service, state in (states or {}).items():
            self._world.services[service].update(state)

    def end(self) -> None:
        self._supervisor.end()

    def _run_to_its_end(self, arguments: Sequence[str], kills: Sequence[Kill]) -> None:
        try:
            for kill in [*kills, None]:
                self._responder.kill_at(kill)
                try:
                    status = self._ask(self._order_for(arguments)).status
                    break
                except Killed:
                    self.times_killed += 1
                    self._replace_process(self._supervisor.output, was_killed=True)
        finally:
            self._responder.kill_at(None)
            self.ended = self.now()
            self._responder.note_world()
        # Under Landlock the limit is watched from outside, and a quick program can outrun that.
        if folders.is_over_limit(self._supervisor.folder, self._limits):
            raise stops.files(self._limits)
        if status:
            raise Failure(
                f"Your program exited with status {status}, which means that it failed.",
                "`sys.exit` takes 0 or nothing for success. Any text or other number is an error.",
                verdict=Verdict.CRASHED,
            )
        self.read_world()

    def _order_for(self, arguments: Sequence[str]) -> Frame:
        self._order.arguments = list(arguments)
        if timekeeper := self._responder.timekeeper:
            self._order.clock = self._origin.timestamp()
            self._order.milliseconds = timekeeper.milliseconds
        elif self._skew:
            self._order.clock = self.now().timestamp()
        return self._order.model_dump()

    def _new_supervisor(self, after: Supervisor | None = None) -> Supervisor:
        setup, responder = self._setup, self._responder
        return Supervisor(
            setup.cell, setup.clock, responder.answer, setup.places, responder.timekeeper, after
        )

    def _replace_process(self, output: Output, was_killed: bool) -> None:
        old = self._supervisor
        self._supervisor = self._new_supervisor(after=old)
        self._supervisor.output, self._supervisor.on_output = output, old.on_output
        self._responder.note_world()
        self.last_call.steps.append(RestartStep(was_killed=was_killed))
        self.last_call.calls_before = self.last_call.model_calls

    @property
    def last_call(self) -> Trace:
        return self._responder.trace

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
    def seconds(self) -> float:
        """On the simulated clock."""
        return self._responder.seconds or 0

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

    def read_world(self) -> World:
        """As it stands now, after any calls that checks have made."""
        return self._world.look()

    def read_shop(self) -> Database:
        return self.read_world().shop

    @property
    def last_world(self) -> World:
        return self._world.last

    def now(self) -> datetime:
        """What the program's clock says, in its time zone."""
        if self._responder.timekeeper:
            return (self._origin.astimezone(UTC) + timedelta(0, self.seconds)).astimezone(
                self._zone
            )
        return (datetime.now(UTC) + self._skew).astimezone(self._zone)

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

    def _ask_later(self, request: Frame, trace: Trace) -> Any:
        # What a check's own call prints or sends is no part of this start's record.
        self._supervisor.output = Output(self._limits.output_kib)
        self._responder.trace, trace.calls_before = trace, trace.model_calls
        return self._ask(request).value

    def _ask(self, request: Frame) -> _Answer:
        try:
            answer = _Answer.model_validate(self._supervisor.ask(request))
        except ValidationError:
            raise Failure(
                "Your program wrote to a file descriptor that it did not open.",
                verdict=Verdict.CRASHED,
            ) from None
        except Failure as stop:
            raise stop_after_fault(stop, self.last_call.exchanges) from None
        if crash := answer.crash:
            limit = stops.limit_behind(crash, self._limits)
            places, exchanges = self._setup.places, self.last_call.like_the_last
            if limit:
                raise Raised(stops.at_place(limit, crash.place, places), crash)
            usual = explain_crash(crash, self._setup.program, exchanges)
            raise Raised(after_fault(usual, crash, exchanges, places), crash)
        return answer


def call_in_words(name: str, args: Sequence[Any], kwargs: Mapping[str, Any], chars: int) -> str:
    shown = ", ".join([*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())])
    return f"{name}({shown[:chars]}{'…' if len(shown) > chars else ''})"


def _defines(program: object, names: list[str]) -> bool:
    return all(hasattr(program, name) for name in names)
