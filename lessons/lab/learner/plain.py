"""What a learner's function returned, as JSON data that the examiner can safely be handed."""

import dataclasses
import math
import sqlite3
from collections.abc import Mapping

from pydantic import BaseModel, JsonValue

_DEPTH = 30
_LARGEST_INT = 2**63


def to_plain(value: object, depth: int = _DEPTH) -> JsonValue:
    """Anything with named fields becomes a dictionary; anything unknown, its `repr`."""
    if depth == 0:
        return "..."
    match value:
        case None | bool() | str():
            return value
        case int() if abs(value) < _LARGEST_INT:
            return value
        case float() if math.isfinite(value):
            return value
    if (fields := _named_fields(value)) is not None:
        return {str(name): to_plain(field, depth - 1) for name, field in fields.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_plain(item, depth - 1) for item in value]
    return repr(value)


def _named_fields(value: object) -> Mapping[str, object] | None:
    if isinstance(value, Mapping | sqlite3.Row | BaseModel):
        return dict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None
