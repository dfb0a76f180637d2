"""What every check is handed."""

import ast
import hashlib
import json
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from lessons.lab.examiner.failures import Failure, Raised, in_context
from lessons.lab.examiner.given_replies import GivenReplies
from lessons.lab.examiner.scorecard import Scorecard, Talk
from lessons.lab.examiner.setup import Setup
from lessons.lab.examiner.start import Start
from lessons.lab.examiner.trace import ToolUse
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.world import World
from lessons.lab.values.changes import Row
from lessons.lab.values.conversation import Conversation, LessonModel, Reply, parse_text, say
from lessons.lab.values.faults import Fault, Kill
from lessons.lab.values.job import Job
from lessons.lab.values.program import MAIN, Place
from lessons.lab.values.tests import TestRun

# What a sound function may raise when it is called after its program has tidied up, or with
# other names for its arguments than its schema gives.
_TIDIED_AWAY = {"AttributeError", "NameError", "OperationalError", "ProgrammingError", "TypeError"}
_IMPORTED = "The check imported your `main.py`."


class _FirstStart(NamedTuple):
    arguments: Sequence[str]
    model: LessonModel
    faults: Sequence[Fault]
    kills: Sequence[Kill] = ()


class Lab:
    def __init__(self, job: Job, setup: Setup, model: LessonModel) -> None:
        self._job = job
        self._setup = setup
        self._model = model
        self._starts: list[Start] = []
        self._first = _FirstStart(job.arguments, model, job.faults)
        self._given = GivenReplies(job.replies)
        self._scorecard = Scorecard(lambda: self.start(imported=True, context=_IMPORTED), model)
        self.files: Mapping[str, str] = setup.program
        self.code = setup.program.main
        self.timezone = job.timezone
        self.random = random.Random(job.seed)

    @cached_property
    def program(self) -> Start:
        """The first start: the one whose output and trace the learner sees."""
        return self._new_start(self._given.in_place_of(self._first.model), self._first.faults)

    def set_first_start(
        self,
        *arguments: str,
        model: LessonModel | None = None,
        faults: Sequence[Fault] = (),
        kills: Sequence[Kill] = (),
    ) -> None:
        self._require_no_start("The first start must be set")
        faults = [*faults, *self._job.faults]
        self._first = _FirstStart(arguments, model or self._model, faults, kills)

    def _run_first_start(self) -> None:
        first = self._first
        job, zone = self._job, self.timezone
        # It must not tell the program what `lab.random` hides.
        seed = int.from_bytes(hashlib.sha256(b"program %d" % job.seed).digest()[:4])
        self.program.run(
            zone, first.arguments, job.now, kills=first.kills, recording=job.recording, seed=seed
        )

    def conversation(
        self,
        title: str,
        *,
        model: LessonModel | None = None,
        faults: Sequence[Fault] = (),
        states: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> AbstractContextManager[Talk]:
        """A failure inside the `with` goes on the scorecard, and the requirement goes on."""
        return self._scorecard.play(title, model, faults, states or {})

    def run_tests(self, files: Mapping[str, str]) -> TestRun:
        return self._setup.run_tests(files)

    @property
    def world(self) -> World:
        """What every start begins with, and all that is hidden in it."""
        return self._setup.world.look()

    @property
    def shop(self) -> Database:
        return self.world.shop

    def hide(self, table: str, **columns: Any) -> Row:
        """Add a row that the learner has not seen."""
        self._require_no_start("Rows must be hidden")
        database, table = self._setup.world.database_with(table)
        return database.hide(table, columns)

    def hidden(self, table: str, **match: Any) -> list[Row]:
        database, table = self._setup.world.database_with(table)
        return [row for row in database.hidden_rows(table) if match.items() <= row.items()]

    def hide_file(self, name: str, text: str) -> None:
        self._require_no_start("Files must be hidden")
        self._setup.world.files.hide(name, text)

    def set_state(self, service: str, /, **state: Any) -> None:
        self._require_no_start("A service's state must be set")
        self._setup.world.services[service].state.update(state)

    def start(
        self,
        *arguments: str,
        model: LessonModel | None = None,
        timezone: str | None = None,
        clock: datetime | None = None,
        before: Callable[..., object] | None = None,
        faults: Sequence[Fault] = (),
        paced: bool = False,
        kills: Sequence[Kill] = (),
        imported: bool = False,
        context: str = "The check started your program again.",
    ) -> Start:
        """Start the program again, with a fresh world, and wait for its end."""
        program = self._new_start(model or self._model, faults)
        zone, clock = timezone or self.timezone, clock or self._job.now
        try:
            program.run(zone, arguments, clock, before, paced, kills, imported)
        except Failure as failure:
            raise in_context(failure, context) from None
        return program

    def use_tool(self, name: str, /, **arguments: Any) -> ToolUse:
        """Try one of the program's tools, and see what it returns and does to the world.

        A direct call is nearly free. But a right program may have closed its connection by its
        end, and then the model asks for the tool in a new start.
        """
        before = self.program.read_world()
        try:
            if self._left_connections_open:
                value = self.program.call(name, **arguments)
                text = value if isinstance(value, str) else json.dumps(value)
                after = self.program.read_world()
                return ToolUse(name, arguments, before, after, True, text, parse_text(value))
        except Raised as raised:
            if raised.crash.kind in _TIDIED_AWAY and (use := self._ask_for(name, arguments)):
                return use
            raise
        if use := self._ask_for(name, arguments):
            return use
        raise Failure(
            f"The check could not try `{name}`: your program closes its connection at its end, "
            "and did not run the tool when the model asked for it.",
            "Finish the steps that offer the tool to the model and run it.",
        )

    def last_worlds(self) -> list[World]:
        """Each start's when it was last looked at, the latest start first."""
        return [start.last_world for start in reversed(self._starts)]

    @property
    def _was_killed(self) -> bool:
        return any(start.was_killed for start in self._starts)

    @property
    def trees(self) -> Mapping[str, ast.Module]:
        """The syntax of each Python file, for pointing at a line. Empty if it does not parse."""
        return self._setup.places.trees

    @property
    def tree(self) -> ast.Module:
        return self.trees[MAIN]

    def place_of(self, *texts: str) -> Place | None:
        return self._setup.places.find(*texts)

    def line_of(self, *texts: str) -> int | None:
        """In main.py, which is where `at` takes a bare number to be."""
        place = self.place_of(*texts)
        return place.line if place and place.file == MAIN else None

    def _require_no_start(self, what: str) -> None:
        if self._starts:
            raise RuntimeError(f"{what} before the program starts: use @prepare.")

    @cached_property
    def _left_connections_open(self) -> bool:
        return not self.program.probe(_holds_a_closed_connection)

    def _ask_for(self, name: str, arguments: dict[str, Any]) -> ToolUse | None:
        def model(chat: Conversation) -> Reply:
            return say("Done.") if chat.results else chat.call(name, **arguments)

        context = f"The check had the model ask for `{name}` with {arguments}."
        uses = self.start(model=model, context=context).uses_of(name)
        return next((use for use in uses if use.answered), None)

    def _new_start(self, model: LessonModel, faults: Sequence[Fault]) -> Start:
        self._starts.append(Start(self._setup, model, faults))
        return self._starts[-1]


def _holds_a_closed_connection(program: object) -> bool:
    import gc
    import sqlite3

    gc.collect()
    for thing in gc.get_objects():
        if issubclass(type(thing), sqlite3.Connection):
            try:
                _ = thing.total_changes
            except sqlite3.ProgrammingError:
                return True
    return False
