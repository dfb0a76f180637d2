"""One request to the practice model, and its response."""

import json
import zlib
from dataclasses import dataclass

from lessons.lab.examiner.model.protocol import Json
from lessons.lab.values.conversation import Conversation, Refusal, Reply
from lessons.lab.values.faults import FaultKind

# The simulated time of a request: a fixed wait, then so much for each token read and written.
_LATENCY_MS = (240, 0.4, 14)


@dataclass(frozen=True)
class Exchange:
    """One request and its response. One that the model answered has a `chat` and a `reply`."""

    request: bytes
    response: Json
    chat: Conversation | None = None
    reply: Reply | None = None
    refusal: Refusal | None = None
    # A streamed response's events, in order.
    events: tuple[str, ...] = ()
    # On what the request asked for and did not get, or a real model might refuse.
    remarks: tuple[str, ...] = ()
    # What a request that is no conversation came to, in a sentence.
    summary: str = ""
    # The one that struck it.
    fault: FaultKind | None = None
    retry_after: int | None = None

    @property
    def status(self) -> int:
        return self.refusal.status if self.refusal else 200

    @property
    def headers(self) -> dict[str, str]:
        id = f"req_{zlib.crc32(self.request):08x}"
        return {
            "content-type": "text/event-stream" if self.events else "application/json",
            "openai-processing-ms": str(sum(self.milliseconds)),
            "request-id": id,
            "x-request-id": id,
            **({} if self.fault else {"x-should-retry": "false"}),
            **({} if self.retry_after is None else {"retry-after": str(self.retry_after)}),
        }

    @property
    def milliseconds(self) -> tuple[int, int]:
        """Until the first word, and from there on. Simulated, unless a real model answered."""
        if not (self.chat and self.reply):
            return 0, 0
        if self.reply.metered:
            return self.reply.metered.milliseconds, 0
        wait, reading, writing = _LATENCY_MS
        jitter = zlib.crc32(self.request) % wait
        return round(wait + jitter + reading * self.chat.tokens), writing * self.reply.tokens

    @property
    def body(self) -> bytes:
        return ("".join(self.events) or json.dumps(self.response)).encode()


def text_in(event: str) -> str:
    """The piece of the answer's text that a stream's event carries, in any protocol."""
    data = event.partition("data: ")[2]
    match json.loads(data) if data.startswith("{") else None:
        case (
            {"delta": {"type": "text_delta", "text": str(text)}}
            | {"choices": [{"delta": {"content": str(text)}}]}
            | {"type": "response.output_text.delta", "delta": str(text)}
        ):
            return text
    return ""
