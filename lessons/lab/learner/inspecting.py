"""What an object holds, found without running any code of its own.

So there is no `repr`, `len`, `isinstance`, `getattr` or `for` here on an object whose class the
program could have written: each of those can be made to do anything.
"""

import re
import sqlite3
import types
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import PosixPath, PurePosixPath
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from lessons.lab.values.timeline import Kind

LABEL_CHARS = 200
_LONGEST_INT_BITS = 600
# Of a long list of them, such as an embedding.
_FLOATS = 8
_WITH_A_SAFE_REPR = (
    *(types.NoneType, types.EllipsisType, bool, range, date, timedelta, timezone, ZoneInfo),
    *(Decimal, Fraction, UUID, PosixPath, PurePosixPath, re.Pattern, re.Match),
)
_SIMPLE = {id(kind) for kind in (bool, int, float, str)}
_DESCRIPTORS = (types.GetSetDescriptorType, types.MemberDescriptorType)
_of_class = {
    name: vars(type)[name].__get__ for name in ("__name__", "__module__", "__mro__", "__dict__")
}
_of_module = vars(types.ModuleType)["__dict__"].__get__


class Contents(NamedTuple):
    kind: Kind
    label: str
    # By position, key or field.
    parts: Iterable[tuple[object, object]] = ()
    size: int = 0


# It is given the object, and the most parts that are wanted.
Reader = Callable[[Any, int], Contents]


def reader_for(kind: type, is_the_programs: Callable[[type], bool]) -> Reader:
    name = _of_class["__name__"](kind)[:LABEL_CHARS]
    if any(kind is safe for safe in _WITH_A_SAFE_REPR):
        return _by_repr
    if issubclass(kind, tuple) and type(fields := _defined(kind, "_fields")) is tuple:
        return partial(_named_tuple, name, fields)
    for base, reader in _READERS:
        if issubclass(kind, base):
            return partial(reader, name)
    if is_the_programs(kind):
        return partial(_object, name, _holders(kind), lambda field, _: field[:2] != "__")
    if module_of(kind) == "numpy" and _defined(kind, "dtype"):
        return partial(_from_numpy, name)
    is_data = any(base is BaseModel or base is types.SimpleNamespace for base in _bases(kind))
    if is_data or _defined(kind, "__dataclass_fields__"):
        return partial(_object, name, _holders(kind), lambda field, _: field[:1] != "_")
    return partial(_object, name, _holders(kind), _is_a_setting)


def module_of(kind: type) -> str:
    with suppress(AttributeError):
        if type(module := _of_class["__module__"](kind)) is str:
            return module
    return ""


def _is_a_setting(field: str, held: object) -> bool:
    """A client's other fields lead to the whole of its library."""
    return field[:1] != "_" and id(type(held)) in _SIMPLE


def _bases(kind: type) -> tuple[type, ...]:
    bases: tuple[type, ...] = _of_class["__mro__"](kind)
    return bases


def _defined(kind: type, name: str) -> Any:
    spaces = map(_of_class["__dict__"], _bases(kind))
    return next((space[name] for space in spaces if name in space), None)


def _holders(kind: type) -> dict[str, Any]:
    """The descriptors of its slots and its `__dict__`."""
    return {
        name: each
        for space in map(_of_class["__dict__"], _bases(kind))
        for name, each in space.items()
        if name == "__dict__" or ("__slots__" in space and name != "__weakref__")
        if any(type(each) is made_by_python for made_by_python in _DESCRIPTORS)
    }


def _attributes(thing: object, holders: dict[str, Any] | None = None) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, holder in (_holders(type(thing)) if holders is None else holders).items():
        with suppress(AttributeError, TypeError):  # It is not set, or is another class's.
            found[name] = holder.__get__(thing)
    for name in ("__dict__", "__pydantic_extra__"):
        if type(held := found.pop(name, None)) is dict:
            found |= {field: value for field, value in list(held.items()) if type(field) is str}
    return found


def _by_repr(thing: object, most: int) -> Contents:
    try:
        return Contents("plain", repr(thing)[:LABEL_CHARS])
    except ValueError:  # It has a number that is too long to be written.
        return Contents("plain", f"<a very large {type(thing).__name__}>")


def _object(
    name: str,
    holders: dict[str, Any],
    is_shown: Callable[[str, object], bool],
    thing: object,
    most: int,
) -> Contents:
    fields = [pair for pair in _attributes(thing, holders).items() if is_shown(*pair)]
    if not fields:
        return Contents("plain", f"<{name}>")
    return Contents("object", name, fields[:most], len(fields))


def _named_tuple(name: str, fields: tuple[object, ...], thing: Any, most: int) -> Contents:
    parts = list(zip(fields, tuple.__iter__(thing), strict=False))
    return Contents("object", name, parts[:most], len(parts))


def _sequence(base: Any, name: str, thing: object, most: int) -> Contents:
    """Of a long one, both ends."""
    size = base.__len__(thing)
    if size > most and type(next(base.__iter__(thing), None)) is float:
        most = min(most, _FLOATS)
    if size <= most:
        return Contents("list", name, enumerate(list(islice(base.__iter__(thing), most))), size)
    places = [*range(most // 2), *range(size - most // 2, size)]
    with suppress(IndexError):  # Another thread has made it shorter.
        return Contents("list", name, [(at, base.__getitem__(thing, at)) for at in places], size)
    return Contents("list", name, (), size)


def _set(base: Any, name: str, thing: object, most: int) -> Contents:
    members = list(islice(base.__iter__(thing), most))
    return Contents("list", name, [("", member) for member in members], base.__len__(thing))


def _dict(name: str, thing: dict[object, object], most: int) -> Contents:
    return Contents("dict", name, list(islice(dict.items(thing), most)), dict.__len__(thing))


def _int(name: str, thing: int, most: int) -> Contents:
    if (bits := int.bit_length(thing)) > _LONGEST_INT_BITS:
        return Contents("plain", f"<an int of {bits:,} bits>")
    return Contents("plain", int.__repr__(thing))


def _bytes(base: Any, name: str, thing: object, most: int) -> Contents:
    start = repr(base.__getitem__(thing, slice(LABEL_CHARS)))
    return Contents("plain", start + ("…" if base.__len__(thing) > LABEL_CHARS else ""))


def _time(base: Any, name: str, thing: object, most: int) -> Contents:
    zone = type(base.tzinfo.__get__(thing))
    is_known = any(zone is each for each in (types.NoneType, timezone, ZoneInfo))
    if type(thing) is base and is_known:
        return _by_repr(thing, most)
    units = ("year", "month", "day") * (base is datetime) + ("hour", "minute", "second")
    numbers = ", ".join(str(getattr(base, unit).__get__(thing)) for unit in units)
    return Contents("plain", f"{name}({numbers}, …)")


def _member(name: str, thing: object, most: int) -> Contents:
    member = _attributes(thing).get("_name_")
    return Contents("plain", f"{name}.{member}" if type(member) is str else f"<{name}>")


def _exception(name: str, thing: BaseException, most: int) -> Contents:
    arguments = vars(BaseException)["args"].__get__(thing)
    public = [pair for pair in _attributes(thing).items() if pair[0][:1] != "_"]
    fields = [("args", arguments), *public]
    return Contents("object", name, fields[:most], len(fields))


def _row(name: str, thing: sqlite3.Row, most: int) -> Contents:
    columns = list(zip(sqlite3.Row.keys(thing), sqlite3.Row.__iter__(thing), strict=True))
    return Contents("object", name, columns[:most], len(columns))


def _connection(name: str, thing: sqlite3.Connection, most: int) -> Contents:
    try:
        is_pending = vars(sqlite3.Connection)["in_transaction"].__get__(thing)
    except sqlite3.ProgrammingError:
        return Contents("plain", f"<{name}, closed>")
    state = "with a transaction that is not committed" if is_pending else "open"
    return Contents("plain", f"<{name}, {state}>")


def _from_numpy(name: str, thing: Any, most: int) -> Contents:
    if getattr(thing.dtype, "hasobject", True):
        return Contents("plain", f"<{name}>")
    if not thing.shape:
        return _by_repr(thing, most)
    first = thing.flat[: min(most, _FLOATS)].tolist()
    fields = [("shape", thing.shape), ("dtype", thing.dtype.name), ("first", first)]
    return Contents("object", name, fields, len(fields))


def _definition(word: str, name_of: Callable[[Any], object]) -> Callable[..., Contents]:
    def read(name: str, thing: object, most: int) -> Contents:
        its = name_of(thing)
        return Contents("definition", f"<{word} {its[:LABEL_CHARS] if type(its) is str else '?'}>")

    return read


_READERS: list[tuple[Any, Callable[..., Contents]]] = [
    (Enum, _member),
    (str, lambda name, thing, most: Contents("text", thing, (), str.__len__(thing))),
    (int, _int),
    *(
        (base, lambda name, thing, most, base=base: Contents("plain", base.__repr__(thing)))
        for base in (float, complex)
    ),
    (dict, _dict),
    *((base, partial(_sequence, base)) for base in (list, tuple, deque)),
    *((base, partial(_set, base)) for base in (set, frozenset)),
    *((base, partial(_bytes, base)) for base in (bytes, bytearray)),
    *((base, partial(_time, base)) for base in (datetime, time)),
    (BaseException, _exception),
    (sqlite3.Row, _row),
    (sqlite3.Connection, _connection),
    (type, _definition("class", _of_class["__name__"])),
    (types.ModuleType, _definition("module", lambda thing: _of_module(thing).get("__name__"))),
    (types.FunctionType, _definition("function", lambda thing: thing.__name__)),
    (types.BuiltinFunctionType, _definition("function", lambda thing: thing.__name__)),
]
