"""What every wire protocol provides."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lessons.lab.examiner.model.fields import Json as Json
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.values.conversation import Conversation, Refusal, Reply

# Marks responses, so that a program can tell a simulated figure from a real one.
PRACTICE_MODEL = "practice-model"


@dataclass(frozen=True)
class Request:
    # With whatever the service holds for it of earlier requests.
    body: Json
    chat: Conversation
    notes: Notes


class Answer(NamedTuple):
    """To a request that is no conversation."""

    response: Json
    # For the trace.
    summary: str


class WireProtocol(Protocol):
    """One lives as long as a start of a program, and may remember what it was sent."""

    CALL_PREFIX: str

    def parse(self, body: Json, notes: Notes) -> Request: ...

    def render(self, request: Request, reply: Reply, id: str) -> Json: ...

    def events(self, request: Json, response: Json) -> Iterator[str]: ...

    def error(self, refusal: Refusal) -> Json: ...


def event(data: Json, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def pieces(text: str) -> list[str]:
    """The text as a stream delivers it, a word at a time."""
    return re.findall(r"\s*\S+|\s+", text)


def thoughts(reply: Reply) -> str:
    """What stands where a real model would show its thinking."""
    if reply.is_written:
        return "This reply was written in the model's place, with no thinking."
    if reply.metered:
        return "A live run does not ask the real model for its thinking."
    reasons = reply.reasons or ("A rule chose this reply.",)
    return "\n".join(["The practice model does not think: it follows rules.", *reasons])
