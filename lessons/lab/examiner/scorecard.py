"""Judges a program by requirements, each of which plays conversations with it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from lessons.lab.examiner.failures import MESSAGE_CHARS, Failure
from lessons.lab.examiner.recorder import Recorder
from lessons.lab.examiner.start import Start, call_in_words
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.trace import Trace
from lessons.lab.examiner.worlds.world import World
from lessons.lab.values.conversation import LessonModel
from lessons.lab.values.events import EntryStep
from lessons.lab.values.faults import Fault
from lessons.lab.values.recordings import RecordedCall
from lessons.lab.values.report import Scenario, Score, Step
from lessons.sandbox.config import KIB

_TITLE_CHARS = 200
_TRACE_CHARS = 24 * KIB
_STEPS = 80


class Talk(Trace):
    """One conversation, as a requirement sees it. It has all that a `last_call` has."""

    def __init__(self, program: Start) -> None:
        super().__init__(program.read_world(), _budget=TextBudget(_TRACE_CHARS), _wire_chars=0)
        self.program = program
        self.world_before = self.world
        self.calls: list[RecordedCall] = []
        self._began = program.seconds

    @property
    def seconds(self) -> float:
        return round(self.program.seconds - self._began, 3)

    @property
    def changes(self) -> list[object]:
        return self.read_world().changes_since(self.world_before)

    def read_world(self) -> World:
        return self.program.read_world()

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        asked = call_in_words(name, args, kwargs, chars=2000)
        self.steps.append(EntryStep(kind="entry", text=asked))
        try:
            returned = self.program.call_into(self, name, args, kwargs)
        finally:
            with suppress(Failure):
                self.note_world(self.read_world())
        self.steps.append(EntryStep(kind="return", text=f"{returned!r:.2000}"))
        sent = json.loads(json.dumps({"arguments": args, "keywords": kwargs}))
        self.calls.append(RecordedCall(function=name, returned=returned, **sent))
        return returned


class Scorecard:
    def __init__(self, new_start: Callable[[], Start], model: LessonModel) -> None:
        self._new_start = new_start
        self._model = model
        self._program: Start | None = None
        self._score: Score | None = None
        self._name = ""
        self.recorder = Recorder()
        self.first_failure: Failure | None = None
        self.is_stopped = False

    def judge(self, score: Score, name: str, requirement: Callable[[], None]) -> None:
        """It has a start of its own, so what another left in the program cannot sway it."""
        self._score, self._name, self._program = score, name, None
        try:
            requirement()
        except Failure as failure:
            if not self.is_stopped:
                score.message, score.hint = self._note(failure)
        finally:
            self._score = None
            if self._program:
                self._program.end()
        score.passed = not score.message and all(each.passed for each in score.conversations)

    @contextmanager
    def play(
        self,
        title: str,
        model: LessonModel | None,
        faults: Sequence[Fault],
        states: Mapping[str, Mapping[str, Any]],
    ) -> Iterator[Talk]:
        if not (score := self._score):
            raise RuntimeError("Only a @requirement can play a conversation.")
        if not self._program or self._program.has_ended:
            self._program = self._new_start()
        self._program.change(model or self._model, faults, states)
        talk, played = Talk(self._program), Scenario(title=title[:_TITLE_CHARS], passed=True)
        score.conversations.append(played)
        try:
            yield talk
        except Failure as failure:
            played.passed, played.trace = False, _ends_of(talk.steps)
            played.message, played.hint = self._note(failure)
            if self.is_stopped:
                raise
        else:
            # Only the first was played on the world that a download has.
            if len(score.conversations) == 1 and not faults:
                self.recorder.record(self._name, score.requirement, title, talk.program, talk.calls)

    def _note(self, failure: Failure) -> tuple[str, str]:
        """A program that has run out of time would do so again, and keep its learner waiting."""
        self.first_failure = self.first_failure or failure
        self.is_stopped = failure.is_out_of_time
        return failure.message[:MESSAGE_CHARS], failure.hint[:MESSAGE_CHARS]


def _ends_of(steps: list[Step]) -> list[Step]:
    return steps if len(steps) <= _STEPS else [*steps[: _STEPS // 2], *steps[-_STEPS // 2 :]]
