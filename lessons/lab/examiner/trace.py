"""What the examiner saw an agent do: its requests, its tools and its changes to the world."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.model.openai.embeddings import texts_and_vectors
from lessons.lab.examiner.model.protocol import Json
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.service import mcp_step
from lessons.lab.examiner.worlds.world import World
from lessons.lab.values.changes import RowChange
from lessons.lab.values.conversation import Conversation, Reply, Result
from lessons.lab.values.events import WaitStep
from lessons.lab.values.faults import FaultKind
from lessons.lab.values.mcp import McpMessage
from lessons.lab.values.report import (
    ReplyStep,
    RequestStep,
    Said,
    Step,
    ToolCallStep,
    ToolResultStep,
)
from lessons.sandbox.config import KIB

_NAME_CHARS = 200
_LISTED = 20
_REASONS = 60
_TRACE_CHARS = 768 * KIB
_OTHER_REQUESTS_CHARS = 128 * KIB
_WIRE_CHARS = 64 * KIB


@dataclass(eq=False)
class ToolUse:
    """One call of a tool, and what came of it."""

    name: str
    arguments: Any
    world_before: World
    world_after: World
    answered: bool = False
    # The result as it was sent, and as data if it was JSON or Python's `str()` of data.
    text: str = ""
    value: Any = None
    is_error: bool = False

    @property
    def before(self) -> Database:
        return self.world_before.shop

    @property
    def after(self) -> Database:
        return self.world_after.shop

    @property
    def changes(self) -> list[RowChange]:
        return self.after.changes_since(self.before)


@dataclass
class Attempt:
    """One request for a reply, whatever came of it."""

    exchange: Exchange
    # In seconds on the simulated clock.
    at: float
    # The program hung up before the reply was complete, or gave up waiting for one.
    was_abandoned: bool = False

    @property
    def chat(self) -> Conversation | None:
        return self.exchange.chat

    @property
    def reply(self) -> Reply | None:
        return self.exchange.reply

    @property
    def fault(self) -> FaultKind | None:
        return self.exchange.fault

    @property
    def status(self) -> int | None:
        return None if self.fault is FaultKind.TIMEOUT else self.exchange.status

    @property
    def seconds(self) -> float:
        """How long the model took."""
        return sum(self.exchange.milliseconds) / 1000

    @property
    def usage(self) -> Json:
        return dict(self.exchange.response.get("usage") or {})

    def abandon(self) -> None:
        self.was_abandoned = True


@dataclass
class Trace:
    world: World
    # The model calls; the requests that are no conversation; and whichever has the latest.
    exchanges: list[Exchange] = field(default_factory=list)
    other_requests: list[Exchange] = field(default_factory=list)
    like_the_last: list[Exchange] = field(default_factory=list)
    uses: list[ToolUse] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    step_of: dict[ToolUse, int] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    mcp_messages: list[McpMessage] = field(default_factory=list)
    # How many the program's own servers have told of.
    mcp_notes: int = 0
    # The model calls that do not count towards the limit: those before a restart or a call.
    calls_before: int = 0
    _wire_chars: int = _WIRE_CHARS
    _waiting: dict[str, ToolUse] = field(default_factory=dict)
    _last_chat: Conversation | None = None
    _budget: TextBudget = field(default_factory=lambda: TextBudget(_TRACE_CHARS))
    _other_budget: TextBudget = field(default_factory=lambda: TextBudget(_OTHER_REQUESTS_CHARS))

    @property
    def shop(self) -> Database:
        return self.world.shop

    @property
    def model_calls(self) -> int:
        return len(self.exchanges)

    @property
    def requests(self) -> list[Conversation]:
        """What the model was sent, leaving out requests that it did not answer."""
        return [each.chat for each in self.exchanges if each.chat and each.reply]

    @property
    def replies(self) -> list[Reply]:
        """The reply to each of `requests`, as it was sent."""
        return [exchange.reply for exchange in self.exchanges if exchange.reply]

    @property
    def answer(self) -> str:
        """The text of the model's last reply."""
        return next((each.reply.text for each in reversed(self.exchanges) if each.reply), "")

    @property
    def embedded(self) -> list[list[tuple[str, Sequence[float]]]]:
        """For each request for embeddings that was answered, its texts with their vectors."""
        batches = (texts_and_vectors(each.request, each.response) for each in self.other_requests)
        return [batch for batch in batches if batch]

    def uses_of(self, name: str) -> list[ToolUse]:
        """Each time that the model asked for a tool."""
        return [use for use in self.uses if use.name == name]

    def note_world(self, world: World) -> None:
        self.steps += world.steps_since(self.world, self._budget)
        self.mcp_messages += world.mcp_messages_since(self.world)
        self.world = world

    def note_wait(self, seconds: float, is_for_an_answer: bool) -> None:
        last = self.steps[-1] if self.steps else None
        if isinstance(last, WaitStep) and last.is_for_an_answer == is_for_an_answer:
            last.seconds = round(last.seconds + seconds, 3)
        elif seconds:
            self.steps.append(WaitStep(seconds=seconds, is_for_an_answer=is_for_an_answer))

    def note_mcp(self, note: bytes) -> None:
        self.mcp_notes += 1
        with suppress(ValidationError):  # Too long a one has been cut.
            self.mcp_messages.append(McpMessage.model_validate_json(note))
            self.steps.append(mcp_step(self.mcp_messages[-1], self._budget))

    def note_exchange(self, exchange: Exchange, at: float | None = None) -> Attempt:
        attempt = Attempt(exchange, at or 0)
        if not exchange.summary:
            self.attempts.append(attempt)
        self.like_the_last = self.other_requests if exchange.summary else self.exchanges
        self.like_the_last.append(exchange)
        request = RequestStep(number=len(self.like_the_last), at=at)
        chat, reply = exchange.chat, exchange.reply
        if chat:
            for turn in chat.turns:
                for result in turn.results:
                    self._note_result(result)
            request.model = chat.model[:_NAME_CHARS]
            request.new = self._new_in(chat)
            request.tools = [self._budget.clip(name) for name in list(chat.tools)[:_LISTED]]
            request.tokens = reply.tokens_read(chat) if reply else chat.tokens
        request.refused = exchange.refusal.message if exchange.refusal else ""
        request.summary = exchange.summary[:_NAME_CHARS]
        request.fault = None if reply else exchange.fault
        # Hundreds of texts to embed must leave room for the conversation.
        budget = self._other_budget if exchange.summary else self._budget
        request.wire = self._wire(exchange.request.decode(errors="replace"), budget)
        self.steps.append(request)
        if reply:
            self._note_reply(reply, exchange)
        return attempt

    def _wire(self, text: str, budget: TextBudget) -> str:
        return budget.clip(text, self._wire_chars) if self._wire_chars else ""

    def _note_reply(self, reply: Reply, exchange: Exchange) -> None:
        wire = json.dumps(exchange.response, ensure_ascii=False)
        thinking = _thinking_in(exchange.response)
        if exchange.fault is FaultKind.BROKEN_STREAM:
            wire, thinking = "".join(exchange.events) or wire[: len(wire) // 2], ""
        step = ReplyStep(
            text=self._budget.clip(reply.text),
            tokens=reply.tokens,
            thinking=self._budget.clip(thinking),
            reasons=[self._budget.clip(why) for why in reply.reasons[:_REASONS]],
            written_by="learner" if reply.is_written else "real_model" if reply.metered else None,
            fault=exchange.fault,
            wire=self._wire(wire, self._budget),
        )
        self.steps.append(step)
        for call in reply.calls:
            self.uses.append(ToolUse(call.name, call.arguments, self.world, self.world))
            self._waiting[call.id] = self.uses[-1]
            self.steps.append(ToolCallStep(name=call.name, arguments=self._data(call.arguments)))
            self.step_of[self.uses[-1]] = len(self.steps)

    def _note_result(self, result: Result) -> None:
        # Only a call that the model really made counts: a program can send any history it likes.
        if use := self._waiting.pop(result.call.id, None):
            use.answered, use.world_after = True, self.world
            use.text, use.value, use.is_error = result.text, result.value, result.is_error
            self.steps.append(
                ToolResultStep(
                    name=use.name, result=self._budget.clip(use.text), is_error=use.is_error
                )
            )

    def _new_in(self, chat: Conversation) -> list[Said]:
        last, self._last_chat = self._last_chat, chat
        carried = len(last.turns) if last and chat.turns[: len(last.turns)] == last.turns else 0
        new = [("system", chat.system)] if chat.system != (last.system if last else "") else []
        for turn in chat.turns[carried:]:
            new += [(turn.role, turn.text)] if turn.text else []
            new += [(turn.role, f"its call of {call.name}") for call in turn.calls]
            new += [(turn.role, f"the result of {result.call.name}") for result in turn.results]
        return [Said(role=role, text=self._budget.clip(text)) for role, text in new[-_LISTED:]]

    def _data(self, value: Any) -> Any:
        text = json.dumps(value, ensure_ascii=False)
        kept = self._budget.clip(text)
        return value if kept == text and "\\u0000" not in text else kept


def _thinking_in(response: Json) -> str:
    """Anthropic's thinking blocks, or the summaries of OpenAI's reasoning."""
    texts = []
    for block in response.get("content") or response.get("output") or []:
        match block:
            case {"type": "thinking", "thinking": str(text)}:
                texts.append(text)
            case {"type": "reasoning", "summary": list(parts)}:
                texts += [part["text"] for part in parts]
    return "\n".join(texts)
