"""Answers the requests of one start, and notes them in its trace."""

import contextlib
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from lessons.lab.examiner import stops
from lessons.lab.examiner.delivery import deliver, deliver_in_time
from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.http import Answer, Delayed, HttpRequest, HttpResponse
from lessons.lab.examiner.model.faults import FaultyService
from lessons.lab.examiner.model.service import is_model_call
from lessons.lab.examiner.pacing import Pacer
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.timekeeper import Timekeeper
from lessons.lab.examiner.trace import Trace
from lessons.lab.examiner.worlds.service import Response, RunningService
from lessons.lab.examiner.worlds.world import BuiltWorld
from lessons.lab.values.conversation import LessonModel
from lessons.lab.values.faults import Fault, Kill
from lessons.lab.values.mcp import NOTES_PATH

_MOST_LOOKING_SECONDS = 3


class Killed(Exception):
    """The program has reached the request at which it is to die."""


@dataclass(frozen=True)
class Sent:
    request: HttpRequest
    response: HttpResponse


class Responder:
    # Both are set once the program has a folder.
    world: BuiltWorld
    trace: Trace

    def __init__(self, setup: Setup, model: LessonModel, faults: Sequence[Fault]) -> None:
        self._setup = setup
        self._limits = setup.cell.limits
        self._looking_seconds = 0.0
        self._kill: Kill | None = None
        self._requests_to_kill = 0
        self.model = FaultyService(model, faults, setup.context_window)
        self.pacer: Pacer | None = None
        self.sent: list[Sent] = []
        self.timekeeper = (
            Timekeeper(self._note_wait) if setup.has_simulated_clock or faults else None
        )

    def kill_at(self, kill: Kill | None) -> None:
        self._kill, self._requests_to_kill = kill, kill.request if kill else 0

    def answer(self, request: HttpRequest) -> Answer:
        service, target = self.world.service_for(request)
        is_a_note = request.target == NOTES_PATH
        # Before a service's answer, a look only puts the trace in order. Checks need the others.
        if not (service or is_a_note) or self._looking_seconds < _MOST_LOOKING_SECONDS:
            began = time.thread_time()
            self.note_world()
            self._looking_seconds += time.thread_time() - began
        if is_a_note:
            if self.trace.mcp_notes >= self._limits.service_calls:
                raise stops.mcp_messages(self._limits.service_calls)
            self.trace.note_mcp(request.body)
            return Response()
        kill = self._is_killed_by(service.name if service else "model")
        if kill and not kill.is_carried_out:
            raise Killed
        answer = self._ask_service(service, request, target) if service else self._ask(request)
        if kill:
            raise Killed
        return answer

    def note_world(self) -> None:
        # In mid-run a thread may be writing. A world that stays unreadable fails at the end.
        with contextlib.suppress(Failure):
            self.trace.note_world(self.world.look())

    @property
    def seconds(self) -> float | None:
        return self.timekeeper.seconds if self.timekeeper else None

    def _is_killed_by(self, party: str) -> Kill | None:
        if not (self._kill and self._kill.to in (None, party)):
            return None
        self._requests_to_kill -= 1
        return None if self._requests_to_kill else self._kill

    def _ask_service(self, service: RunningService, request: HttpRequest, target: str) -> Answer:
        def run_tests(folder: str) -> object:
            return self._setup.run_tests(self.world.look().files.under(folder)).model_dump()

        response = service.serve(request, target, self.seconds or 0, run_tests)
        self.sent.append(Sent(request, response))
        # A later look would list it after what the program has changed since.
        self.trace.note_world(self.world.look_at_services())
        if not (self.timekeeper and response.seconds):
            return response
        milliseconds = None if response.seconds == math.inf else round(response.seconds * 1000)
        return Delayed(self.timekeeper.hold(milliseconds), response)

    def _ask(self, request: HttpRequest) -> Answer:
        trace = self.trace
        if not is_model_call(request.method, request.target):
            if len(trace.other_requests) >= self._limits.service_calls:
                raise stops.other_requests(self._limits.service_calls)
        elif len(trace.exchanges) >= trace.calls_before + self._setup.model_calls:
            raise stops.model_calls(self._setup.model_calls, trace.exchanges)
        exchange = self.model.answer(request.method, request.target, request.body)
        attempt = trace.note_exchange(exchange, self.seconds)
        self.sent.append(Sent(request, exchange))
        if not self.timekeeper:
            return deliver(exchange, self.pacer)
        return deliver_in_time(exchange, self.pacer, self.timekeeper, attempt.abandon)

    def _note_wait(self, seconds: float, is_for_an_answer: bool) -> None:
        self.trace.note_wait(seconds, is_for_an_answer)
