"""The messages of OpenAI's two protocols, as neutral turns."""

import json
import re
from collections.abc import Iterable, Mapping

from lessons.lab.examiner.model import advice
from lessons.lab.examiner.model.fields import Json, lacking, required, typed
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.values.conversation import Call, Refusal, Result, Turn, parse_text

_ROLES = ("system", "developer", "user", "assistant")


def text_of(
    content: object, place: str, kinds: Mapping[str, object], notes: Notes, hint: str = ""
) -> str:
    """`kinds` has the SDK's type for each kind of part that may stand here."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise Refusal(f"{place}: must be a string or a list of content parts", hint)
    texts = []
    for index, part in enumerate(content):
        where = f"{place}.{index}"
        kind = required(typed(part, dict, where, hint), "type", str, where, hint)
        if re.search("image|audio|file", kind):
            raise lacking(f"{kind} parts")
        if kind not in kinds:
            raise Refusal(f"{where}.type: must be one of {', '.join(kinds)}", hint)
        key = "refusal" if kind == "refusal" else "text"
        texts.append(required(part, key, str, where, hint))
        # Chat Completions, whose parts are plain "text", takes fields that it does not know.
        notes.read(part, kinds[kind], where, "type", key, lenient="text" in kinds)
    return "\n".join(texts)


def role_of(message: Json, place: str, also: tuple[str, ...] = ()) -> str:
    role = required(message, "role", str, place)
    if role not in _ROLES + also:
        raise Refusal(f"{place}.role: must be one of {', '.join(_ROLES + also)}")
    return role


def call_from(fields: Json, id: str, place: str) -> Call:
    as_sent = "A call's arguments go back as the model sent them: JSON in a string."
    arguments = required(fields, "arguments", str, place, as_sent)
    return Call(required(fields, "name", str, place), _data_in(arguments), id)


def _data_in(arguments: str) -> object:
    """Broken arguments may read as a Python value that JSON cannot carry, such as a set."""
    value = parse_text(arguments)
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError):
        return arguments
    return value


class History:
    """Builds neutral turns from a flat list, refusing calls and results that do not pair up."""

    def __init__(self) -> None:
        self.system: list[str] = []
        self._turns: list[Turn] = []
        self._waiting: dict[str, Call] = {}

    def add_message(self, role: str, text: str, calls: Iterable[Call] = ()) -> None:
        if role in ("system", "developer"):
            self.system.append(text)
        elif role == "user":
            self._turns.append(Turn("user", text))
        else:
            earlier = self._take_last("assistant")
            text = "\n".join(filter(None, [earlier.text, text]))
            self._turns.append(Turn("assistant", text, calls=(*earlier.calls, *calls)))
            self._waiting |= {call.id: call for call in self._turns[-1].calls}

    def add_result(self, id: str, text: str, place: str) -> None:
        if id not in self._waiting:
            answered = any(r.call.id == id for turn in self._turns for r in turn.results)
            raise Refusal(
                f"{place}: no tool call with the id {id} is waiting for a result",
                advice.REPEATED if answered else advice.ORPHAN,
            )
        earlier = self._turns.pop().results if self._turns[-1].results else ()
        self._turns.append(Turn("user", results=(*earlier, Result(self._waiting.pop(id), text))))

    def require_answers(self, place: str) -> None:
        if self._waiting:
            ids = ", ".join(self._waiting)
            raise Refusal(f"{place}: the tool call {ids} has no result", advice.UNANSWERED)

    def turns(self, place: str) -> tuple[Turn, ...]:
        self.require_answers(place)
        return tuple(self._turns)

    def _take_last(self, role: str) -> Turn:
        is_last = self._turns and self._turns[-1].role == role
        return self._turns.pop() if is_last else Turn("assistant")
