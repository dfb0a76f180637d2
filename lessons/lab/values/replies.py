"""Replies that a run is given in place of the practice model's. See docs/being-the-model.md."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter

from lessons.lab.values.conversation import Call, Conversation, Reply
from lessons.lab.values.text import Text
from lessons.sandbox.config import KIB

LIST_KIB = 1024
REPLY_KIB = 64
_MOST_REPLIES = 1000
_MOST_CALLS = 32
_NAME_CHARS = 200
_DEPTH = 32
_FORMS = '{"text": "…"}, {"calls": [{"name": "…", "arguments": {…}}]}, or both in one object'
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "true or false",
    type(None): "null",
}

# In a reply's place: the run ends at that request, and its report says what was asked.
HALT: Final = "halt"


class BadReplies(ValueError):
    """Says where, and what to write instead."""


class WrittenCall(BaseModel):
    name: str
    # Any JSON. OpenAI's protocols send a string as it is, so that it need not be JSON at all.
    arguments: JsonValue


class WrittenReply(BaseModel):
    """One that the learner wrote."""

    model_config = ConfigDict(extra="forbid")

    text: str = ""
    calls: list[WrittenCall] = []

    def as_reply(self) -> Reply:
        calls = tuple(Call(call.name, call.arguments) for call in self.calls)
        return Reply(self.text, calls, is_written=True)


class RealReply(BaseModel):
    """One that a real model gave in a live run, before any fault changed it."""

    real: Reply

    def as_reply(self) -> Reply:
        return self.real


# None leaves the reply to the practice model.
GivenReply = WrittenReply | RealReply | Literal["halt"] | None
GIVEN_REPLIES = TypeAdapter(list[GivenReply])


class SeenTool(BaseModel):
    name: Text
    description: Text
    input_schema: dict[str, JsonValue]


class SeenPart(BaseModel):
    kind: Literal["user", "assistant", "call", "result", "error"]
    text: Text
    tool: Text = ""


class SeenRequest(BaseModel):
    """All that a model would know, whichever protocol carried it."""

    system: Text
    parts: list[SeenPart]
    tools: list[SeenTool]
    tool_choice: Text
    output_schema: dict[str, JsonValue] | None

    @classmethod
    def of(cls, chat: Conversation) -> Self:
        tools = [
            SeenTool(name=each.name, description=each.description, input_schema=dict(each.schema))
            for each in chat.tools.values()
        ]
        return cls(
            system=chat.system,
            parts=list(_parts(chat)),
            tools=tools,
            tool_choice=chat.tool_choice,
            output_schema=None if chat.output_schema is None else dict(chat.output_schema),
        )


def _parts(chat: Conversation) -> Iterator[SeenPart]:
    for turn in chat.turns:
        for result in turn.results:
            kind: Literal["error", "result"] = "error" if result.is_error else "result"
            yield SeenPart(kind=kind, text=result.text, tool=result.call.name)
        if turn.text or not (turn.calls or turn.results):
            yield SeenPart(kind=turn.role, text=turn.text)
        for call in turn.calls:
            given = call.arguments
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            yield SeenPart(kind="call", text=text, tool=call.name)


def read_replies(data: bytes) -> list[WrittenReply | None]:
    """A file's list of them."""
    if len(data) > LIST_KIB * KIB:
        raise BadReplies(f"It is over the limit of {LIST_KIB:,} KiB.")
    entries = _decoded(data)
    if not isinstance(entries, list):
        raise BadReplies(f"It is {_kind(entries)}, and must be a list of replies, in [ and ].")
    if len(entries) > _MOST_REPLIES:
        raise BadReplies(f"It has {len(entries):,} entries, and the limit is {_MOST_REPLIES:,}.")
    replies = []
    for number, entry in enumerate(entries, 1):
        with _within(f"Entry {number}"):
            replies.append(None if entry is None else _reply(entry))
    return replies


def read_reply(text: str) -> WrittenReply:
    return _reply(_decoded(text))


class _Object(dict[str, Any]):
    """Remembers a name that was given twice, of which `json` would silently keep the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = [name for name, n in Counter(name for name, _ in pairs).items() if n > 1]


def _decoded(source: str | bytes) -> object:
    try:
        return json.loads(source, object_pairs_hook=_Object)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise BadReplies("It is empty.") from error
        where = f"line {error.lineno}, column {error.colno}"
        raise BadReplies(f"It is not JSON, at {where}: {_fault_in(error)}.") from error
    except UnicodeError as error:
        raise BadReplies("It is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise BadReplies(f"It is nested more than {_DEPTH} deep.") from error
    except ValueError as error:
        raise BadReplies("It has a number of thousands of digits.") from error


def _fault_in(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not rest.strip():
        return "it ends too soon"
    if before.endswith(",") and rest[0] in "]}":
        return f"no comma may come before {rest[0]}"
    expected = error.msg.removesuffix(" at")
    return f"{expected}, at {rest.splitlines()[0][:30]!r}"


def _reply(entry: object) -> WrittenReply:
    if not isinstance(entry, dict):
        raise BadReplies(f"It is {_kind(entry)}. A reply is {_FORMS}.")
    _require_plain(entry)
    _require_only(entry, "text", "calls")
    text, calls = entry.get("text"), entry.get("calls")
    if text is None and calls is None:
        raise BadReplies(f'Its "text" and "calls" are both missing or null. A reply is {_FORMS}.')
    if not isinstance(text, str | None):
        raise BadReplies(f'Its "text" is {_kind(text)}, and must be a string.')
    if not isinstance(calls, list | None):
        raise BadReplies(f'Its "calls" is {_kind(calls)}, and must be a list, in [ and ].')
    if calls and len(calls) > _MOST_CALLS:
        raise BadReplies(f"It has {len(calls):,} calls, and the limit is {_MOST_CALLS}.")
    reply = WrittenReply(text=text or "")
    for number, call in enumerate(calls or [], 1):
        with _within(f"Call {number}"):
            reply.calls.append(_call(call))
    return reply


def _call(entry: object) -> WrittenCall:
    if not isinstance(entry, dict):
        raise BadReplies(f'It is {_kind(entry)}, and must be {{"name": "…", "arguments": {{…}}}}.')
    _require_only(entry, "name", "arguments")
    name = entry.get("name")
    if not (isinstance(name, str) and 0 < len(name) <= _NAME_CHARS):
        raise BadReplies(f'It needs a "name": a string of 1 to {_NAME_CHARS} characters.')
    return WrittenCall(name=name, arguments=json.loads(json.dumps(entry.get("arguments", {}))))


def _require_only(entry: dict[str, Any], one: str, other: str) -> None:
    for name in entry:
        if name not in (one, other):
            raise BadReplies(
                f'It has {json.dumps(name[:40])}, and takes only "{one}" and "{other}".'
            )


def _require_plain(entry: dict[str, Any]) -> None:
    """So that every protocol, and the report, can carry it."""
    level: list[Any] = [entry]
    for _ in range(_DEPTH + 1):
        objects = [each for each in level if isinstance(each, _Object)]
        for name in (name for each in objects for name in each.repeated):
            raise BadReplies(f"It has {json.dumps(name[:40])} twice in one object.")
        lists = [each for each in level if isinstance(each, list)]
        level = [value for each in (*lists, *(o.values() for o in objects)) for value in each]
    if level:
        raise BadReplies(f"It is nested more than {_DEPTH} deep.")
    try:
        size = len(json.dumps(entry, ensure_ascii=False, allow_nan=False).encode())
    except UnicodeError as error:
        raise BadReplies("It has a \\u escape that is only half of a character.") from error
    except ValueError as error:
        raise BadReplies("It has NaN or an infinite number, which JSON cannot carry.") from error
    if size > REPLY_KIB * KIB:
        raise BadReplies(f"It is over the limit of {REPLY_KIB} KiB for one reply.")


def _kind(value: object) -> str:
    return next((name for kind, name in _KINDS.items() if isinstance(value, kind)), "a number")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except BadReplies as error:
        raise BadReplies(f"{place}: {error}") from error
