"""A learner may write a call whose input is no object. What was sent must be taken back."""

from typing import Any

from lessons.lab.examiner.model.fields import Json
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.values.conversation import Reply


class OddInputs:
    def __init__(self) -> None:
        self._ids: list[str] = []

    def note(self, reply: Reply, notes: Notes) -> None:
        for call in reply.calls if reply.is_written else ():
            if not isinstance(call.arguments, dict):
                self._ids.append(call.id)
                notes.add(
                    "You wrote a call whose arguments are not an object. Anthropic's API takes "
                    "only an object as a call's `input`. Here the call is sent as you wrote it, "
                    "and is read as having no arguments when it comes back in the history."
                )

    def emptied(self, body: Json) -> Json:
        if not (self._ids and isinstance(messages := body.get("messages"), list)):
            return body
        return {**body, "messages": [self._message(each) for each in messages]}

    def _message(self, message: Any) -> Any:
        match message:
            case {"content": list(blocks)}:
                return {**message, "content": [self._block(each) for each in blocks]}
        return message

    def _block(self, block: Any) -> Any:
        match block:
            case {"type": "tool_use", "id": id} if id in self._ids:
                return {**block, "input": {}}
        return block
