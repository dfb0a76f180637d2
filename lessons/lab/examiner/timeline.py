"""Joins the lines that a program tells of to what the examiner saw: output, world and trace."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from lessons.lab.examiner import stops
from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.http import Answer, HttpRequest
from lessons.lab.examiner.output import Output
from lessons.lab.examiner.responder import Responder
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.shortening import chars_of, shortened
from lessons.lab.examiner.statements import long_statements
from lessons.lab.values.changes import ChangeStep
from lessons.lab.values.report import Step, ToolCallStep, ToolResultStep
from lessons.lab.values.timeline import Moment, Recording, Timeline, Value
from lessons.sandbox.config import MIB
from lessons.sandbox.frames import Frame

# The program could send anything, so the examiner has limits of its own.
_MOST_MOMENTS, _MOST_CHARS = 20_000, 24 * MIB
_VIEWS_CHARS = MIB
_LOOKING_SECONDS = 2


class _Told(BaseModel):
    moment: Moment
    # Those that its process has not sent before.
    values: list[Value]
    # Of a request.
    target: str


class TimelineMaker:
    def __init__(
        self, setup: Setup, responder: Responder, output: Output, asked: Recording
    ) -> None:
        self._setup, self._responder, self._output, self._asked = setup, responder, output, asked
        self._trace = responder.trace
        self._timeline = Timeline()
        self._first_value = self._chars = 0
        self._world = responder.world.last
        self._views_left, self._looking_seconds = _VIEWS_CHARS, 0.0
        self._shown = [self._keep_view(name) for name in self._world.looks]
        # The moments that last changed each kind of part, and that began requests not yet here.
        self._changed_at: dict[str, int] = {}
        self._requests: dict[str, deque[int]] = defaultdict(deque)

    def for_a_new_process(self) -> Recording:
        self._first_value = len(self._timeline.values)
        self._requests.clear()
        return self._asked.model_copy(update={"lines_before": self._timeline.lines_run})

    def note(self, frame: Frame) -> None:
        """The program waits meanwhile."""
        timeline = self._timeline
        if len(timeline.moments) >= _MOST_MOMENTS or self._chars > _MOST_CHARS:
            return
        try:
            told = _Told.model_validate(frame)
        except ValidationError:
            raise stops.stray_write() from None
        for value in told.values:
            parts = [(name, self._value(number)) for name, number in value.parts]
            timeline.values.append(value._replace(parts=parts))
            self._chars += chars_of(value)
        moment = told.moment
        moment.stack = [call.renumbered(self._value) for call in moment.stack]
        moment.value = None if moment.value is None else self._value(moment.value)
        is_placed = all(call.file in self._setup.program for call in moment.stack)
        if not is_placed or moment.lines < timeline.lines_run:
            raise stops.stray_write()
        self._look(always=moment.event != "line")
        self._note_steps(self._last)
        moment.printed, moment.world = self._output.size, self._shown
        timeline.moments.append(moment)
        self._chars += sum(len(call.function) for call in moment.stack)
        if told.target:
            self._requests[told.target].append(self._last)

    def answer(self, request: HttpRequest) -> Answer:
        self._note_steps(self._last)
        begun = self._requests.get(request.target)
        cause = begun.popleft() if begun else self._last
        self._look(always=True)
        try:
            return self._responder.answer(request)
        finally:
            self._look(always=True, cause=cause)
            self._note_steps(cause)

    def finish(self) -> Timeline:
        timeline = self._timeline
        self._look(always=True)
        self._note_steps(self._last)
        if not timeline.moments:
            return Timeline()
        _link_tools(self._trace.steps, timeline)
        timeline.output = self._output.text()
        trees = self._setup.places.trees
        timeline.long_statements = {name: list(long_statements(trees[name])) for name in trees}
        timeline = shortened(timeline)
        for moment in timeline.moments:
            moment.printed = self._output.place_of(moment.printed, timeline.output)
        return timeline

    @property
    def _last(self) -> int:
        return max(len(self._timeline.moments) - 1, 0)

    def _value(self, number: int) -> int:
        if self._first_value + number >= len(self._timeline.values):
            raise stops.stray_write()
        return self._first_value + number

    def _note_steps(self, cause: int) -> None:
        causes = self._timeline.causes
        for step in self._trace.steps[len(causes) :]:
            part = step.part if isinstance(step, ChangeStep) else ""
            causes.append(self._changed_at.get(part, cause))

    def _look(self, always: bool, cause: int | None = None) -> None:
        """The trace is not told, so that it has the steps of a run that is not recorded."""
        if self._looking_seconds > _LOOKING_SECONDS and not always:
            return
        began, before = time.thread_time(), self._world
        with suppress(Failure):
            self._world = self._responder.world.peek()
        for place, (name, look) in enumerate(self._world.looks.items()):
            if look is not before.looks[name] and look.changes_since(before.looks[name]):
                self._changed_at[name[0]] = self._last if cause is None else cause
                self._shown = [
                    *self._shown[:place],
                    self._keep_view(name),
                    *self._shown[place + 1 :],
                ]
        self._looking_seconds += time.thread_time() - began

    def _keep_view(self, name: tuple[str, str]) -> int | None:
        if self._views_left <= 0:
            return None
        views = self._timeline.views
        views.append(self._setup.world.parts[name].view(self._world.looks[name], "", []))
        self._views_left -= len(views[-1].model_dump_json())
        return len(views) - 1


def _link_tools(steps: Iterable[Step], timeline: Timeline) -> None:
    """A tool's call and result belong to the function of its name, where one ran between them."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    runs = defaultdict[str, deque[int]](deque)
    for place, moment in enumerate(timeline.moments):
        call = moment.stack[-1]
        if first.setdefault(call.number, place) == place:
            runs[call.function.rpartition(".")[2]].append(call.number)
        last[call.number] = place
    causes, asked = timeline.causes, defaultdict[str, deque[int]](deque)

    def link(name: str, call: int, result: int | None) -> None:
        its = runs[name]
        while its and first[its[0]] <= causes[call]:
            its.popleft()
        if its and (result is None or first[its[0]] < causes[result]):
            causes[call] = first[number := its.popleft()]
            if result is not None:
                causes[result] = last[number]

    for place, step in enumerate(steps):
        if isinstance(step, ToolCallStep):
            asked[step.name].append(place)
        elif isinstance(step, ToolResultStep) and asked[step.name]:
            link(step.name, asked[step.name].popleft(), place)
    for name, unanswered in asked.items():
        for place in unanswered:
            link(name, place, None)
