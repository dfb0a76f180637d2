"""What every wire protocol provides, and how one refuses a request."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, TypeVar

from lessons.lab.values.conversation import Conversation, Refusal, Reply

Json = dict[str, Any]
T = TypeVar("T")

_TYPE_NAMES = {str: "string", list: "list", dict: "dictionary", int: "integer", bool: "boolean"}


class WireProtocol(Protocol):
    CALL_PREFIX: str

    def parse(self, body: Json) -> Conversation: ...

    def render(self, chat: Conversation, reply: Reply, id: str) -> Json: ...

    def events(self, request: Json, response: Json) -> Iterator[str]: ...

    def error(self, refusal: Refusal) -> Json: ...


def typed(value: object, kind: type[T], place: str, advice: str = "") -> T:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise Refusal(f"{place}: must be a {_TYPE_NAMES[kind]}", advice)
    return value


def required(body: Json, key: str, kind: type[T], place: str = "", advice: str = "") -> T:
    where = f"{place}.{key}" if place else key
    if key not in body:
        raise Refusal(f"{where}: this field is required", advice)
    return typed(body[key], kind, where, advice)


def only_fields(body: Json, known: Mapping[str, object] | frozenset[str], place: str = "") -> None:
    for key in body:
        if key not in known:
            where = f"{place}.{key}" if place else key
            raise Refusal(
                f"{where}: there is no such field", "Check that name's spelling and place."
            )


def strings(value: object, place: str) -> tuple[str, ...]:
    return tuple(
        typed(each, str, f"{place}.{n}") for n, each in enumerate(typed(value, list, place))
    )


def lacking(feature: str) -> Refusal:
    return Refusal(
        f"The practice model does not support {feature}. The real service may.",
        "This lesson can be done without it.",
    )


def event(data: Json, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def pieces(text: str) -> list[str]:
    """The text as a stream delivers it, a word at a time."""
    return re.findall(r"\s*\S+|\s+", text)
