"""What each step of a trace holds, as data that is equal wherever two runs did the same."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lessons.lab.values.changes import DatabaseChangeStep, FilesChangeStep
from lessons.lab.values.report import ReplyStep, RequestStep, Step, ToolCallStep
from lessons.pages.comparison.chance import Chance
from lessons.pages.comparison.pairing import Key

Fields = dict[str, Any]

NEW_MESSAGES = "new messages"
_NAMING_FIELDS = ("name", "method", "target", "database")
# A provider makes these afresh for each reply, and a program sends them back.
_SEALS = {"thinking": "signature", "redacted_thinking": "data", "reasoning": "encrypted_content"}
# What is deeper or longer is compared as one text.
_DEPTH, _ITEMS = 16, 500


@dataclass(frozen=True)
class Content:
    step: Step
    fields: Fields
    key: Key
    # Only of a request: what the trace says of it besides its JSON, which may have been cut.
    outline: Fields | None = None

    @property
    def is_outline(self) -> bool:
        return self.fields is self.outline


def contents_of(trace: Sequence[Step], chance: Chance) -> list[Content]:
    history, contents = _History(), []
    for n, step in enumerate(trace):
        if isinstance(step, RequestStep):
            contents.append(_request(step, history, chance))
            continue
        held = _reply(step, _calls_after(trace, n)) if isinstance(step, ReplyStep) else _other(step)
        fields = _comparable(held, chance)
        name = as_text([fields.get(each) for each in _NAMING_FIELDS])
        contents.append(Content(step, fields, (step.kind, name, as_text(fields))))
    return contents


def as_text(value: object) -> str:
    """For telling whether two values are equal. To Python, 1 and True would be."""
    return json.dumps(value, sort_keys=True)


class _History:
    """A request repeats the messages of the one before. If those were compared again, one
    difference would make every later request differ."""

    def __init__(self) -> None:
        self._last: list[Any] = []
        self._repeated = 0

    def news_in(self, messages: list[Any]) -> Fields:
        if messages != self._last:  # A request that is sent again holds what it first did.
            self._repeated = len(self._last) if messages[: len(self._last)] == self._last else 0
            self._last = messages
        earlier = "all that the request before had" if self._repeated else "none"
        return {"earlier messages": earlier, NEW_MESSAGES: messages[self._repeated :]}


def _request(step: RequestStep, history: _History, chance: Chance) -> Content:
    outcome = _present(request=step.summary, refusal=step.refused, fault=step.fault)
    said = [each.model_dump() for each in step.new]
    listed = {"model": step.model, "tools": step.tools, "tokens": step.tokens, NEW_MESSAGES: said}
    fields = outline = _comparable(outcome | listed, chance)
    if isinstance(body := _parsed(step.wire), dict):
        body = _comparable(body, chance)
        name = "messages" if "messages" in body else "input"
        if not step.summary and isinstance(body.get(name), list):
            body |= history.news_in(body.pop(name))
        fields = _comparable(outcome, chance) | body
    kind = "other request" if step.summary else step.kind
    name = as_text([outcome, fields.get(NEW_MESSAGES)])
    return Content(step, fields, (kind, name, as_text(fields)), outline)


def _reply(step: ReplyStep, calls: Iterator[ToolCallStep]) -> Fields:
    """Not its JSON, which is mostly ids, counts and an echo of the request."""
    asked = "\n".join(f"{c.name} {json.dumps(c.arguments, ensure_ascii=False)}" for c in calls)
    return _present(
        text=step.text, thinking=step.thinking, calls=asked, fault=step.fault, **_ending(step.wire)
    )


def _calls_after(trace: Sequence[Step], reply: int) -> Iterator[ToolCallStep]:
    for n in range(reply + 1, len(trace)):
        if not isinstance(step := trace[n], ToolCallStep):
            return
        yield step


def _ending(wire: str) -> Fields:
    match _parsed(wire):
        case {"stop_reason": reason}:
            return {"stop_reason": reason}
        case {"choices": [{"finish_reason": reason}, *_]}:
            return {"finish_reason": reason}
        case {"status": status}:
            return {"status": status}
    return {}


def _other(step: Step) -> Fields:
    if isinstance(step, DatabaseChangeStep):
        rows = [row.model_dump() for row in step.rows]
        return _present(database=step.database, rows=rows, left_out=step.left_out)
    if isinstance(step, FilesChangeStep):
        return {"files": "\n".join(step.lines())}
    return step.model_dump(mode="json", exclude={"kind"})


def _present(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value}


def _parsed(wire: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(wire)
    return None


def _comparable(value: Any, chance: Chance, depth: int = 0) -> Any:
    """Without what is a matter of chance, and safe to walk and to show, whatever a program sent."""
    if isinstance(value, str):
        return chance.removed_from(_whole_characters(value))
    if not isinstance(value, dict | list):
        return value
    if depth == _DEPTH or (isinstance(value, list) and len(value) > _ITEMS):
        with suppress(RecursionError):
            return _comparable(as_text(value), chance)
        return "[too deep to compare]"
    if isinstance(value, list):
        return [_comparable(each, chance, depth + 1) for each in value]
    seal = _SEALS.get(str(value.get("type")))
    return {
        _whole_characters(name): "[id]" if name == seal else _comparable(each, chance, depth + 1)
        for name, each in value.items()
    }


def _whole_characters(text: str) -> str:
    """An escape in JSON may stand for half of one."""
    return text.encode(errors="backslashreplace").decode()
