"""What every check is handed."""

import ast
import json
import random
import warnings
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any

from lessons.lab.examiner.checks import Failure
from lessons.lab.examiner.start import Program, Raised, in_context
from lessons.lab.examiner.supervisor import Clock
from lessons.lab.examiner.trace import ToolUse
from lessons.lab.examiner.worlds.database import Row, Shop, Stock
from lessons.lab.values.conversation import Conversation, LessonModel, Reply, parse_text, say
from lessons.lab.values.job import Job
from lessons.lab.values.source import LessonSource
from lessons.sandbox.server import Cell

# What a sound function may raise when it is called after its program has tidied up, or with
# other names for its arguments than its schema gives.
_TIDIED_AWAY = {"AttributeError", "NameError", "OperationalError", "ProgrammingError", "TypeError"}


class Lab:
    def __init__(self, job: Job, cell: Cell, model: LessonModel) -> None:
        self._job = job
        self._cell = cell
        self._model = model
        self._clock = Clock(cell.limits.wall_seconds)
        self._starts: list[Program] = []
        source = LessonSource(job.files)
        self.stock = Stock(source.shop_sql, source.shop_file)
        self.code = job.code
        self.timezone = job.timezone
        self.random = random.Random(job.seed)

    @cached_property
    def program(self) -> Program:
        """The first start: the one whose output and trace the learner sees."""
        return self._new_program(self._model)

    @property
    def shop(self) -> Shop:
        """The shop that every start begins with, hidden rows included."""
        return self.stock.shop()

    def hide(self, table: str, **columns: Any) -> Row:
        """Add a row that the learner has not seen. Only a `@prepare` function may."""
        if "program" in vars(self):
            raise RuntimeError("Rows must be hidden before the program starts: use @prepare.")
        return self.stock.hide(table, columns)

    def hidden(self, table: str, **match: Any) -> list[Row]:
        rows = self.shop.tables[table].items()
        hidden = [row for id, row in rows if (table, id) in self.stock.hidden]
        return [row for row in hidden if match.items() <= row.items()]

    def start(
        self,
        *arguments: str,
        model: LessonModel | None = None,
        timezone: str | None = None,
        clock: datetime | None = None,
        before: Callable[..., object] | None = None,
        context: str = "The check started your program again.",
    ) -> Program:
        """Start the program again, with a fresh shop, and wait for its end."""
        program = self._new_program(model or self._model)
        try:
            program.run(timezone or self.timezone, arguments, clock or self._job.now, before)
        except Failure as failure:
            raise in_context(failure, context) from None
        return program

    def use_tool(self, name: str, /, **arguments: Any) -> ToolUse:
        """Try one of the program's tools, and see what it returns and does to the shop.

        A direct call is nearly free. But a right program may have closed its connection by its
        end, and then the model asks for the tool in a new start.
        """
        before = self.program.read_shop()
        try:
            if self._left_connections_open:
                value = self.program.call(name, **arguments)
                text = value if isinstance(value, str) else json.dumps(value)
                after = self.program.read_shop()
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

    def last_shops(self) -> list[Shop]:
        """Each start's shop when it was last read, the latest start first."""
        return [program.last_shop for program in reversed(self._starts)]

    @cached_property
    def tree(self) -> ast.Module:
        """The program's syntax, for pointing at a line. Empty if it does not parse."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])

    def line_of(self, *texts: str) -> int | None:
        """For the first of these that the program has: the line that defines it, or contains it."""
        lines = list(enumerate(self.code.split("\n"), 1))
        for text in texts:
            containing = [n for n, line in lines if text in line and line.lstrip()[:1] != "#"]
            if found := self._definitions.get(text) or containing:
                return min(found)
        return None

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for node in ast.walk(self.tree):
            match node:
                case (
                    ast.FunctionDef(name=name)
                    | ast.AsyncFunctionDef(name=name)
                    | ast.ClassDef(name=name)
                    | ast.Name(id=name, ctx=ast.Store())
                ):
                    lines.setdefault(name, []).append(node.lineno)
        return lines

    @cached_property
    def _left_connections_open(self) -> bool:
        return not self.program.probe(_holds_a_closed_connection)

    def _ask_for(self, name: str, arguments: dict[str, Any]) -> ToolUse | None:
        def model(chat: Conversation) -> Reply:
            return say("Done.") if chat.results else chat.call(name, **arguments)

        context = f"The check had the model ask for `{name}` with {arguments}."
        uses = self.start(model=model, context=context).uses_of(name)
        return next((use for use in uses if use.answered), None)

    def _new_program(self, model: LessonModel) -> Program:
        self._starts.append(Program(self._job, self._cell, self._clock, self.stock, model))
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
