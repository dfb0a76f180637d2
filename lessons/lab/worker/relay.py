"""A real model in the practice model's place. The caps are kept here, outside the sandbox."""

from dataclasses import dataclass, field, replace

from lessons.lab.values.conversation import (
    CONVERSATION_JSON,
    REPLY_JSON,
    LessonModel,
    Refusal,
)
from lessons.lab.values.replies import RealReply
from lessons.sandbox.frames import Frame


class RelayFailed(Exception):
    """The real model failed. Learners see the message."""


@dataclass
class Relay:
    model: LessonModel
    seconds: int
    calls: int
    tokens: int
    reply_tokens: int
    calls_made: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failure: str = ""
    # What differed from the program's requests, and why. Each is said once.
    changes: list[str] = field(default_factory=list)
    replies: list[RealReply] = field(default_factory=list)

    @property
    def was_answered(self) -> bool:
        return self.input_tokens > 0

    def answer(self, frame: Frame) -> Frame:
        chat = CONVERSATION_JSON.validate_python(frame)
        room = self.tokens - self.input_tokens - self.output_tokens - chat.tokens
        if self.failure:
            return {"refused": self.failure}
        if self.calls_made >= self.calls:
            return {"refused": f"A live run has a limit of {self.calls} model calls."}
        if room <= 0:
            return {"refused": f"A live run has a limit of {self.tokens:,} tokens."}
        self.calls_made += 1
        most = min(self.reply_tokens, room)
        budget = most if chat.max_tokens is None else min(chat.max_tokens, most)
        try:
            reply = self.model(replace(chat, max_tokens=budget))
        except Refusal as refusal:
            return {"refused": refusal.message}
        except RelayFailed as failure:
            self.failure = str(failure)
            return {"refused": self.failure}
        if budget != chat.max_tokens and (chat.max_tokens or reply.cut_short):
            self.changes.append(
                f"The limit on a reply was lowered: this site allows {self.reply_tokens:,} tokens "
                f"a reply, and {self.tokens:,} a live run."
            )
        self.input_tokens += reply.tokens_read(chat)
        self.output_tokens += reply.tokens
        self.replies.append(RealReply(real=reply))
        return {"reply": REPLY_JSON.dump_python(reply, mode="json")}
