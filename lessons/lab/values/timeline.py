"""A start of a program, recorded line by line."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt

from lessons.lab.values.text import Text
from lessons.lab.values.views import View

# Of a longer run, so many lines are kept from its start, and so many from its end.
FIRST_LINES, LAST_LINES = 2000, 500
_TEXT_CHARS, _LEAST_TEXT_CHARS, _ALL_TEXT_CHARS = 8000, 100, 8_000_000
_BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "dict": ("{", "}")}

Kind = Literal["plain", "text", "definition", "list", "dict", "object"]
Event = Literal["line", "request", "return", "raise", "crash", "end"]
# A first and a last line.
Span = tuple[int, int]


class Value(NamedTuple):
    """Equal values are stored once, and are known by their place among a timeline's."""

    kind: Kind
    # What stands for a plain value or a definition; a text itself; the class of any other.
    label: Text
    # Each position, key or field with its value, which comes earlier than this one.
    parts: Sequence[tuple[Text, NonNegativeInt]] = ()
    # How many parts or characters.
    left_out: NonNegativeInt = 0


class Call(NamedTuple):
    """One frame of the stack."""

    # The same from a call's first line to its return.
    number: int
    function: Text
    file: Text
    line: int
    # Values whose parts are its own variables, and those of its file.
    variables: NonNegativeInt
    globals: NonNegativeInt

    def renumbered(self, number: Callable[[int], int]) -> "Call":
        return self._replace(variables=number(self.variables), globals=number(self.globals))


class Moment(BaseModel):
    event: Event
    # The outermost first. A tool in a thread or a task stands on the call that it came from.
    stack: list[Call] = Field(min_length=1, max_length=20)
    calls_left_out: NonNegativeInt = 0
    # What is returned or raised.
    value: NonNegativeInt | None = None
    is_in_a_thread: bool = False
    # How many lines have begun, with this one.
    lines: NonNegativeInt
    # How many bytes of the timeline's output have been printed.
    printed: int = 0
    # Each part of the world, by its place among the timeline's views. None: it was not kept.
    world: list[int | None] = []


class Line(BaseModel):
    file: str
    line: int
    variables: dict[str, str]
    # The lines that ran just before it, and were not kept.
    left_out: int = Field(0, exclude_if=lambda count: not count)


class Timeline(BaseModel):
    moments: list[Moment] = []
    values: list[Value] = []
    views: list[View] = []
    output: Text = ""
    # For each step of the trace, the moment that led to it.
    causes: list[int] = []
    # By file.
    long_statements: dict[str, list[Span]] = {}

    @property
    def lines_run(self) -> int:
        return self.moments[-1].lines if self.moments else 0

    @property
    def lines_left_out(self) -> int:
        return self.lines_run - sum(moment.event == "line" for moment in self.moments)

    def lines(self) -> list[Line]:
        kept = [moment for moment in self.moments if moment.event == "line"]
        scopes = [self.values[moment.stack[-1].variables].parts for moment in kept]
        share = _ALL_TEXT_CHARS // (sum(map(len, scopes)) or 1)
        chars = max(min(share, _TEXT_CHARS), _LEAST_TEXT_CHARS)
        text_of = cache(lambda number: self.text_of(number, chars))
        return [
            Line(
                file=moment.stack[-1].file,
                line=moment.stack[-1].line,
                variables={name: text_of(number) for name, number in scope},
                left_out=moment.lines - before - 1,
            )
            for moment, scope, before in zip(
                kept, scopes, [0, *(moment.lines for moment in kept)], strict=False
            )
        ]

    def text_of(self, number: int, chars: int) -> str:
        """Much as `repr` would give it."""
        text, waiting = "", [self._pieces(number)]
        while waiting and len(text) <= chars:
            match next(waiting[-1], None):
                case None:
                    waiting.pop()
                case int(part):
                    waiting.append(self._pieces(part))
                case str(piece):
                    text += piece
        return text if len(text) <= chars else f"{text[:chars]}…"

    def _pieces(self, number: int) -> Iterator[str | int]:
        kind, label, parts, left_out = self.values[number]
        if kind in ("plain", "definition"):
            yield label
        elif kind == "text":
            yield repr(label) + ("…" if left_out else "")
        elif label == "set" and not parts:
            yield "set()"
        else:
            inner = _BRACKETS.get(kind, ("", ""))
            opening, closing = _BRACKETS.get(label) or (f"{label}({inner[0]}", f"{inner[1]})")
            yield opening
            for place, (name, part) in enumerate(parts):
                yield ", " if place else ""
                if kind == "list" and left_out and place == len(parts) // 2:
                    yield "…, "
                yield {"list": "", "dict": f"{name}: ", "object": f"{name}="}[kind]
                yield part
            yield ", …" if left_out and kind != "list" else ""
            yield f",{closing}" if label == "tuple" and len(parts) == 1 else closing


class Recording(BaseModel):
    """Asks for a timeline."""

    # The lines that earlier processes of this start ran.
    lines_before: int = 0
    # The line from which the end is kept, once a first try has shown how long the run is.
    end_from: int | None = None
