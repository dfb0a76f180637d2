"""The life of one start: running the program, killing it, starting it again, and asking it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from lessons.lab.examiner import stops
from lessons.lab.examiner.explanations import explain_crash
from lessons.lab.examiner.failures import Failure, Raised, in_context
from lessons.lab.examiner.fault_crashes import after_fault, stop_after_fault
from lessons.lab.examiner.http import Answer, HttpRequest
from lessons.lab.examiner.output import Output
from lessons.lab.examiner.pacing import Pacer
from lessons.lab.examiner.responder import Killed, Responder
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.supervisor import Supervisor
from lessons.lab.examiner.timeline import TimelineMaker
from lessons.lab.examiner.trace import Trace
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.examiner.worlds.world import BuiltWorld, World
from lessons.lab.values import probes
from lessons.lab.values.conversation import LessonModel
from lessons.lab.values.crashes import Crash
from lessons.lab.values.events import RestartStep
from lessons.lab.values.faults import Fault, Kill
from lessons.lab.values.order import Order
from lessons.lab.values.report import Verdict
from lessons.lab.values.timeline import Recording, Timeline
from lessons.sandbox import folders
from lessons.sandbox.frames import Frame


class _Answer(BaseModel):
    status: int = 0
    value: Any = None
    crash: Crash | None = None


class Execution:
    def __init__(self, setup: Setup, model: LessonModel, faults: Sequence[Fault] = ()) -> None:
        self._setup = setup
        self._limits = setup.cell.limits
        self._responder = Responder(setup, model, faults)
        self._maker: TimelineMaker | None = None
        self.timeline = Timeline()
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
        recording: Recording | None = None,
        seed: int | None = None,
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
            seed=seed,
        )
        if recording:
            self._maker = TimelineMaker(self._setup, self._responder, self.printed, recording)
        try:
            self._run_to_its_end(arguments, kills)
        finally:
            if self._maker:
                self.timeline, self._maker = self._maker.finish(), None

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
        self._order.recording = self._maker.for_a_new_process() if self._maker else None
        if timekeeper := self._responder.timekeeper:
            self._order.clock = self._origin.timestamp()
            self._order.milliseconds = timekeeper.milliseconds
        elif self._skew:
            self._order.clock = self.now().timestamp()
        return self._order.model_dump()

    def _new_supervisor(self, after: Supervisor | None = None) -> Supervisor:
        setup, timekeeper = self._setup, self._responder.timekeeper
        return Supervisor(setup.cell, setup.clock, self._answer, setup.places, timekeeper, after)

    def _answer(self, request: HttpRequest) -> Answer:
        return self._maker.answer(request) if self._maker else self._responder.answer(request)

    def _replace_process(self, output: Output, was_killed: bool) -> None:
        old = self._supervisor
        if self._order.seed is not None:
            self._order.seed += 1
        self._supervisor = self._new_supervisor(after=old)
        self._supervisor.output, self._supervisor.on_output = output, old.on_output
        self._responder.note_world()
        self.last_call.steps.append(RestartStep(was_killed=was_killed))
        self.last_call.calls_before = self.last_call.model_calls

    @property
    def last_call(self) -> Trace:
        return self._responder.trace

    @property
    def seconds(self) -> float:
        """On the simulated clock."""
        return self._responder.seconds or 0

    def read_world(self) -> World:
        """As it stands now, after any calls that checks have made."""
        return self._world.look()

    def now(self) -> datetime:
        """What the program's clock says, in its time zone."""
        if self._responder.timekeeper:
            return (self._origin.astimezone(UTC) + timedelta(0, self.seconds)).astimezone(
                self._zone
            )
        return (datetime.now(UTC) + self._skew).astimezone(self._zone)

    def _ask_later(self, request: Frame, trace: Trace) -> Any:
        # What a check's own call prints or sends is no part of this start's record.
        self._supervisor.output = Output(self._limits.output_kib)
        self._responder.trace, trace.calls_before = trace, trace.model_calls
        return self._ask(request).value

    def _ask(self, request: Frame) -> _Answer:
        self._supervisor.on_moment = self._maker.note if self._maker else None
        try:
            answer = _Answer.model_validate(self._supervisor.ask(request))
        except ValidationError:
            raise stops.stray_write() from None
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
