"""The fields of a form for a tool's call, made from its schema. A program can send any schema, so
whatever is not understood is asked for as JSON."""

import json
from dataclasses import dataclass
from typing import Any

from lessons.lab.values.replies import SeenTool

_PLAIN_TYPES = ("string", "integer", "number")
_MOST_REFERENCES = 8


@dataclass(frozen=True)
class Choice:
    as_json: str
    label: str


@dataclass(frozen=True)
class Argument:
    name: str
    # One of the plain types, "choice" or "json".
    kind: str
    type_in_words: str
    description: str
    is_required: bool
    may_be_null: bool
    choices: list[Choice]


def arguments_of(tool: SeenTool) -> list[Argument]:
    root = tool.input_schema
    schema = _resolved(root, root)
    declared, required = schema.get("properties"), schema.get("required")
    needed = required if isinstance(required, list) else []
    return [
        _argument(name, _resolved(spec, root), name in needed, root)
        for name, spec in (declared.items() if isinstance(declared, dict) else ())
    ]


def _argument(name: str, spec: dict[str, Any], is_required: bool, root: Any) -> Argument:
    forms = _alternatives(spec, root)
    others = [each for each in forms if each.get("type") != "null"]
    only = others[0] if len(others) == 1 else {}
    choices = _choices(only)
    kind = only["type"] if only.get("type") in _PLAIN_TYPES else "json"
    types = dict.fromkeys(each["type"] for each in forms if isinstance(each.get("type"), str))
    description = spec.get("description") or only.get("description")
    default = f"default {_json(spec['default'])}" if "default" in spec else ""
    return Argument(
        name=name,
        kind="choice" if choices else kind,
        type_in_words=", ".join(filter(None, [" or ".join(types), default])),
        description=description if isinstance(description, str) else "",
        is_required=is_required,
        may_be_null=len(others) < len(forms),
        choices=choices,
    )


def _alternatives(spec: dict[str, Any], root: Any) -> list[dict[str, Any]]:
    if isinstance(listed := spec.get("anyOf") or spec.get("oneOf"), list):
        return [_resolved(each, root) for each in listed]
    if isinstance(types := spec.get("type"), list):
        return [{**spec, "type": each} for each in types]
    return [spec]


def _choices(spec: dict[str, Any]) -> list[Choice]:
    values = [spec["const"]] if "const" in spec else spec.get("enum")
    if not isinstance(values, list):
        values = [True, False] if spec.get("type") == "boolean" else []
    return [Choice(_json(v), v if isinstance(v, str) and v.strip() else _json(v)) for v in values]


def _resolved(spec: Any, root: Any) -> dict[str, Any]:
    """With what its `$ref` names, if that is in the same schema."""
    merged = dict(spec) if isinstance(spec, dict) else {}
    for _ in range(_MOST_REFERENCES):
        if not isinstance(reference := merged.pop("$ref", None), str):
            break
        target = root
        for name in reference.split("/")[1:]:
            target = target.get(name) if isinstance(target, dict) else None
        merged = (target if isinstance(target, dict) else {}) | merged
    return merged


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
