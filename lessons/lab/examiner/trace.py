"""What the examiner saw an agent do: its requests, its tools and its changes to the shop."""

import json
from dataclasses import dataclass, field
from typing import Any

from lessons.lab.examiner.model.service import Exchange
from lessons.lab.examiner.worlds.database import Shop
from lessons.lab.values.conversation import Conversation, Result
from lessons.lab.values.report import (
    ReplyStep,
    RequestStep,
    Row,
    RowChange,
    Said,
    ShopChangeStep,
    Step,
    ToolCallStep,
    ToolResultStep,
)
from lessons.sandbox.config import KIB

_TEXT_CHARS = 4000
_NAME_CHARS = 200
_LISTED = 20
# A program decides how much it sends, so all the text in one trace shares a budget.
_TRACE_CHARS = 768 * KIB


@dataclass(eq=False)
class ToolUse:
    """One call of a tool, and what came of it."""

    name: str
    arguments: Any
    before: Shop
    after: Shop
    answered: bool = False
    # The result as it was sent, and as data if it was JSON or Python's `str()` of data.
    text: str = ""
    value: Any = None
    is_error: bool = False

    @property
    def changes(self) -> list[RowChange]:
        return self.after.changes_since(self.before)


@dataclass
class Trace:
    shop: Shop
    exchanges: list[Exchange] = field(default_factory=list)
    uses: list[ToolUse] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    step_of: dict[ToolUse, int] = field(default_factory=dict)
    _waiting: dict[str, ToolUse] = field(default_factory=dict)
    _last_chat: Conversation | None = None
    _chars_left: int = _TRACE_CHARS

    @property
    def model_calls(self) -> int:
        return len(self.exchanges)

    @property
    def requests(self) -> list[Conversation]:
        """What the model was sent, leaving out requests that it refused."""
        return [exchange.chat for exchange in self.exchanges if exchange.chat]

    @property
    def answer(self) -> str:
        """The text of the model's last reply."""
        return next((each.reply.text for each in reversed(self.exchanges) if each.reply), "")

    def uses_of(self, name: str) -> list[ToolUse]:
        """Each time that the model asked for a tool."""
        return [use for use in self.uses if use.name == name]

    def note_shop(self, shop: Shop) -> None:
        if changes := shop.changes_since(self.shop):
            rows = [
                RowChange(table=c.table, before=self._row(c.before), after=self._row(c.after))
                for c in changes[:_LISTED]
            ]
            self.steps.append(ShopChangeStep(rows=rows, left_out=len(changes) - len(rows)))
        self.shop = shop

    def note_exchange(self, exchange: Exchange) -> None:
        self.exchanges.append(exchange)
        request = RequestStep(number=len(self.exchanges))
        chat, reply = exchange.chat, exchange.reply
        if chat:
            for turn in chat.turns:
                for result in turn.results:
                    self._note_result(result)
            request.model = chat.model[:_NAME_CHARS]
            request.new = self._new_in(chat)
            request.tools = [self._clip(name) for name in list(chat.tools)[:_LISTED]]
            request.tokens = reply.tokens_read(chat) if reply else 0
        request.refused = exchange.refusal.message if exchange.refusal else ""
        request.wire = self._clip(exchange.request.decode(errors="replace"), 64 * KIB)
        self.steps.append(request)
        if reply:
            wire = self._clip(json.dumps(exchange.response, ensure_ascii=False), 64 * KIB)
            self.steps.append(
                ReplyStep(text=self._clip(reply.text), tokens=reply.tokens, wire=wire)
            )
            for call in reply.calls:
                self.uses.append(ToolUse(call.name, call.arguments, self.shop, self.shop))
                self._waiting[call.id] = self.uses[-1]
                self.steps.append(
                    ToolCallStep(name=call.name, arguments=self._data(call.arguments))
                )
                self.step_of[self.uses[-1]] = len(self.steps)

    def _note_result(self, result: Result) -> None:
        # Only a call that the model really made counts: a program can send any history it likes.
        if use := self._waiting.pop(result.call.id, None):
            use.answered, use.after = True, self.shop
            use.text, use.value, use.is_error = result.text, result.value, result.is_error
            self.steps.append(
                ToolResultStep(name=use.name, result=self._clip(use.text), is_error=use.is_error)
            )

    def _new_in(self, chat: Conversation) -> list[Said]:
        last, self._last_chat = self._last_chat, chat
        carried = len(last.turns) if last and chat.turns[: len(last.turns)] == last.turns else 0
        new = [("system", chat.system)] if chat.system != (last.system if last else "") else []
        for turn in chat.turns[carried:]:
            new += [(turn.role, turn.text)] if turn.text else []
            new += [(turn.role, f"its call of {call.name}") for call in turn.calls]
            new += [(turn.role, f"the result of {result.call.name}") for result in turn.results]
        return [Said(role=role, text=self._clip(text)) for role, text in new[-_LISTED:]]

    def _data(self, value: Any) -> Any:
        text = json.dumps(value, ensure_ascii=False)
        kept = self._clip(text)
        return value if kept == text and "\\u0000" not in text else kept

    def _row(self, row: Row | None) -> Row | None:
        if row is None:
            return None
        return {k: self._clip(v, _NAME_CHARS) if isinstance(v, str) else v for k, v in row.items()}

    def _clip(self, text: str, limit: int = _TEXT_CHARS) -> str:
        kept = text[: max(min(limit, self._chars_left), 40)]
        self._chars_left -= len(kept)
        return kept if len(kept) == len(text) else f"{kept}…"
