"""Finds the innermost places at which two pieces of JSON differ."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lessons.pages.comparison.contents import as_text
from lessons.pages.comparison.pairing import Key, Pairer

_ABSENT = object()
_NAME_CHARS = 60


@dataclass(frozen=True)
class Difference:
    # Such as ("tools", "start_return", "description").
    path: tuple[str, ...]
    # Empty on a side that has nothing there.
    left: str
    right: str


def differences(
    left: Any, right: Any, pairer: Pairer, path: tuple[str, ...] = ()
) -> Iterator[Difference]:
    if isinstance(left, dict) and isinstance(right, dict):
        for name in left | right:
            ours, theirs = left.get(name, _ABSENT), right.get(name, _ABSENT)
            yield from differences(ours, theirs, pairer, (*path, name[:_NAME_CHARS]))
    elif isinstance(left, list) and isinstance(right, list):
        for i, j in pairer.pair(_keys(left), _keys(right)):
            ours, theirs = _ABSENT if i is None else left[i], _ABSENT if j is None else right[j]
            name = _name(theirs if i is None else ours) or f"item {(i or j or 0) + 1}"
            yield from differences(ours, theirs, pairer, (*path, name[:_NAME_CHARS]))
    elif left is _ABSENT or right is _ABSENT:
        yield Difference(path, _shown(left), _shown(right))
    elif as_text(left) != as_text(right):
        # Quotes are all that tells "4" from 4.
        is_quoted = isinstance(left, str) != isinstance(right, str) or "" in (left, right)
        yield Difference(path, _shown(left, is_quoted), _shown(right, is_quoted))


def _keys(items: list[Any]) -> list[Key]:
    return [(_name(item), as_text(item)) for item in items]


def _name(item: object) -> str:
    """Of a tool, a message, a block or a row."""
    match item:
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return name
        case {"role": str(name)} | {"type": str(name)} | {"table": str(name)}:
            return name
    return ""


def _shown(value: object, is_quoted: bool = False) -> str:
    if value is _ABSENT:
        return ""
    if isinstance(value, str) and value and not is_quoted:
        return value
    return json.dumps(value, indent=2, ensure_ascii=False)
