"""Numbers the values that a program holds, so that each is sent to the examiner only once."""

import marshal
import sys
from collections.abc import Iterable, Sized
from contextlib import suppress
from typing import Any

from lessons.lab.learner.files import ProgramFiles
from lessons.lab.learner.inspecting import LABEL_CHARS, Reader, module_of, reader_for
from lessons.sandbox.config import MIB

_DEPTH = 10
_PARTS = 100
_VARIABLES = 200
_TEXT_CHARS = 4000
# What one variable may take, and all those of one moment. A part counts as so many characters.
_VARIABLE_CHARS, _MOMENT_CHARS, _PART_CHARS = 48_000, 160_000, 32
_LEAST_CHARS = 80
_COMPARED_PARTS, _COMPARED_BYTES, _REMEMBERED_BYTES = 2000, MIB // 2, 8 * MIB


class ValueTable:
    def __init__(self, files: ProgramFiles) -> None:
        self._files = files
        self._numbers: dict[tuple[object, ...], int] = {}
        # Those that were numbered in this moment, in order.
        self.new: list[tuple[object, ...]] = []
        # By the class's id, because hashing a class can run the program's code.
        self._readers: dict[int, tuple[type, Reader]] = {}
        # Plain data by its id and depth: its bytes, its number and what it took.
        self._unchanged: dict[tuple[int, int], tuple[bytes, int, int]] = {}
        self._remembered = 0
        self._open: set[int] = set()
        self._is_plain = True
        self._left = 0
        self._moment_left = _MOMENT_CHARS

    def begin_moment(self) -> None:
        self.new, self._moment_left = [], _MOMENT_CHARS

    def scope(self, variables: Iterable[tuple[object, object]]) -> int:
        named = [
            (name, value)
            for name, value in variables
            if type(name) is str and name.isidentifier() and name[:2] + name[-2:] != "____"
        ]
        parts = tuple(
            (name[:LABEL_CHARS], self.number(value)) for name, value in named[:_VARIABLES]
        )
        return self._add("object", "", parts, len(named) - len(parts))

    def number(self, thing: object) -> int:
        self._left = allowed = min(_VARIABLE_CHARS, self._moment_left)
        self._open.clear()
        number = self._number(thing, _DEPTH)
        self._moment_left -= allowed - self._left
        return number

    def _number(self, thing: Any, depth: int) -> int:
        kind = type(thing)
        if kind is str and len(thing) <= _LEAST_CHARS:
            self._left -= len(thing)
            return self._add("text", thing, (), 0)
        if thing is None or kind is bool or kind is float or (kind is int and abs(thing) < 2**63):
            return self._add("plain", repr(thing), (), 0)
        if kind is dict or kind is list:
            return self._number_of_data(thing, depth)
        self._is_plain &= kind is tuple or kind is str
        return self._read(thing, depth)

    def _number_of_data(self, thing: Sized, depth: int) -> int:
        """Most data is as it was a line ago, which its bytes show far sooner than a walk would."""
        key = id(thing), depth
        data, number, took = self._unchanged.get(key, (None, 0, 0))
        if data and took <= self._left and _bytes_of(thing) == data:
            self._left -= took
            return number
        was_plain, self._is_plain, left = self._is_plain, True, self._left
        number = self._read(thing, depth)
        # Empty bytes mark what was too large to compare.
        if self._is_plain and data != b"" and len(thing) <= _COMPARED_PARTS:
            data = _bytes_of(thing)
            data = data if len(data) <= _COMPARED_BYTES else b""
            self._remembered += len(data) + _PART_CHARS
            if self._remembered > _REMEMBERED_BYTES:
                self._unchanged, self._remembered = {}, 0
            self._unchanged[key] = data, number, left - self._left
        self._is_plain &= was_plain
        return number

    def _read(self, thing: object, depth: int) -> int:
        is_closed = not depth or id(thing) in self._open
        most = 0 if is_closed else max(min(_PARTS, self._left // _PART_CHARS), 0)
        kind, label, held, size = self._reader(type(thing))(thing, most)
        parts = []
        if kind == "text":
            label = str.__getitem__(label, slice(max(min(_TEXT_CHARS, self._left), _LEAST_CHARS)))
            size -= len(label)
        elif size:
            self._open.add(id(thing))
            for name, part in held:
                if self._left <= 0:
                    break
                self._left -= _PART_CHARS
                parts.append((self._name(name, kind), self._number(part, depth - 1)))
            self._open.discard(id(thing))
        self._left -= len(label)
        return self._add(kind, label, tuple(parts), max(size - len(parts), 0))

    def _name(self, name: object, within: str) -> str:
        if type(name) is str:
            return repr(name[:LABEL_CHARS]) if within in ("dict", "key") else name[:LABEL_CHARS]
        if type(name) is int and within == "list":
            return str(name)
        self._is_plain &= type(name) is int
        kind, label, held, _ = self._reader(type(name))(name, 4 if within == "dict" else 0)
        if kind == "text":
            return repr(str.__getitem__(label, slice(LABEL_CHARS)))
        inside = ", ".join(self._name(part, "key") for _, part in held)
        return f"{label.removeprefix('tuple')}({inside})" if inside else label

    def _reader(self, kind: type) -> Reader:
        if id(kind) not in self._readers:
            self._readers[id(kind)] = kind, reader_for(kind, self._is_the_programs)
        return self._readers[id(kind)][1]

    def _is_the_programs(self, kind: type) -> bool:
        module = sys.modules.get(module_of(kind))
        return bool(module and self._files.name_of(vars(module).get("__file__")))

    def _add(self, *value: object) -> int:
        """The fields of a `Value`."""
        if (number := self._numbers.get(value)) is None:
            number = self._numbers[value] = len(self._numbers)
            self.new.append(value)
        return number


def _bytes_of(data: object) -> bytes:
    with suppress(ValueError):  # It now holds something that is not plain.
        return marshal.dumps(data)  # type: ignore[arg-type]
    return b""
