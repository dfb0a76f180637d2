"""Makes any model misbehave on demand. See docs/faults.md."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lessons.lab.examiner.model.exchange import Exchange, text_in
from lessons.lab.examiner.model.general import obey
from lessons.lab.examiner.model.service import Service
from lessons.lab.values.conversation import Call, Conversation, LessonModel, Refusal, Reply, Tool
from lessons.lab.values.faults import Fault, FaultKind


class FaultyService:
    """A `Service` whose model has these faults, and reads at most `window` tokens. A request that
    is not valid is refused as ever."""

    def __init__(
        self, model: LessonModel, faults: Sequence[Fault] = (), window: int | None = None
    ) -> None:
        self._window = window
        self._service = Service(self._reply)
        # What the request that is being answered holds, and what befell it.
        self._chat: Conversation | None = None
        self._struck: Fault | None = None
        self.change(model, faults)

    def change(self, model: LessonModel, faults: Sequence[Fault]) -> None:
        """What the provider remembers stays."""
        self._model = model
        self._faults = list(faults)
        self._chances = [0] * len(faults)
        self._strikes = [0] * len(faults)

    def answer(self, method: str, target: str, request: bytes) -> Exchange:
        self._chat = self._struck = None
        exchange = self._service.answer(method, target, request)
        if exchange.refusal:
            exchange = replace(exchange, chat=self._chat)
        return _after(exchange, self._struck) if self._struck else exchange

    def _reply(self, chat: Conversation) -> Reply:
        self._chat = chat
        if self._window and chat.tokens > self._window:
            raise _overflow(chat, self._window)
        match self._strike(chat, [kind for kind in FaultKind if not kind.spoils_a_call]):
            case FaultKind.RATE_LIMIT:
                raise Refusal("Your rate limit was reached. Try again later.", status=429)
            case FaultKind.OVERLOAD:
                status = 529 if chat.provider == "anthropic" else 503
                raise Refusal("The model is overloaded. Try again later.", status=status)
            case FaultKind.TIMEOUT:
                raise Refusal("This is never sent.", status=408)
            case FaultKind.BROKEN_STREAM:
                return self._model(chat)
        reply = self._model(chat)
        return self._spoilt(chat, reply) if self._faults and isinstance(reply, Reply) else reply

    def _spoilt(self, chat: Conversation, reply: Reply) -> Reply:
        if reply.is_written:
            return reply
        # Only now is it known whether the request's `tool_choice` makes a call of this reply.
        due = reply if reply.metered else obey(chat, reply)
        if not (due.calls and (tool := chat.tools.get(due.calls[0].name))):
            return reply
        kinds = [FaultKind.BAD_ARGUMENTS]
        # For a tool that a request names, the provider writes the name and the model does not.
        kinds += [] if chat.tool_choice in chat.tools else [FaultKind.UNKNOWN_TOOL]
        earlier = self._count(FaultKind.BAD_ARGUMENTS)
        call = due.calls[0]
        match self._strike(chat, kinds):
            case FaultKind.BAD_ARGUMENTS:
                ways = _bad_arguments(tool, call.arguments, may_be_text=chat.provider == "openai")
                arguments, what = ways[earlier % len(ways)]
                call = replace(call, arguments=arguments)
            case FaultKind.UNKNOWN_TOOL:
                call = Call(_unknown_name(call.name, chat.tools), call.arguments)
                what = f"asked for `{call.name}` in place of `{tool.name}`"
            case _:
                return reply
        reasons = (f"The fault that was asked for {what}.", *due.reasons)
        return replace(due, calls=(call, *due.calls[1:]), reasons=reasons)

    def _strike(self, chat: Conversation, kinds: Sequence[FaultKind]) -> FaultKind | None:
        for number, fault in enumerate(self._faults):
            if fault.kind not in kinds or fault.provider not in (None, chat.provider):
                continue
            self._chances[number] += 1
            if self._chances[number] > fault.after and self._strikes[number] != fault.times:
                self._strikes[number] += 1
                self._struck = fault
                return fault.kind
        return None

    def _count(self, kind: FaultKind) -> int:
        return sum(n for f, n in zip(self._faults, self._strikes, strict=True) if f.kind is kind)


def unmet(faults: Sequence[Fault], exchanges: Sequence[Exchange]) -> list[str]:
    """A remark on each kind of fault that never struck."""
    struck = Counter(exchange.fault for exchange in exchanges)
    return [
        f"The fault “{kind.label}” never struck: "
        + (
            "no reply had a tool call that it could change."
            if kind.spoils_a_call
            else "no request got as far as it."
        )
        for kind in dict.fromkeys(fault.kind for fault in faults)
        if not struck[kind]
    ]


def _overflow(chat: Conversation, window: int) -> Refusal:
    """Programs tell it from other refusals by Anthropic's first words, and by OpenAI's code."""
    start = "prompt is too long" if chat.provider == "anthropic" else "The input is too long"
    return Refusal(
        f"{start}: {chat.tokens} tokens > {window} maximum",
        "The request does not fit in the model's context window. "
        "Send less: fewer or shorter turns, results or tools.",
        code="context_length_exceeded",
    )


def _after(exchange: Exchange, fault: Fault) -> Exchange:
    kind = fault.kind
    if kind is FaultKind.TIMEOUT:
        return Exchange(exchange.request, {}, exchange.chat, fault=kind)
    if kind is FaultKind.RATE_LIMIT:
        return replace(exchange, fault=kind, retry_after=fault.retry_after)
    if kind is FaultKind.OVERLOAD:
        return replace(exchange, fault=kind)
    if not exchange.reply:
        return exchange  # The model refused, so there is nothing to break.
    if kind.spoils_a_call:
        return replace(exchange, fault=kind) if exchange.reply.calls else exchange
    with_text = [number for number, event in enumerate(exchange.events) if text_in(event)]
    end = with_text[len(with_text) // 2] if with_text else len(exchange.events) // 2
    events = exchange.events[:end]
    text = "".join(map(text_in, events))
    arrived = Reply(text, cut_short=True, is_written=exchange.reply.is_written)
    return replace(exchange, reply=arrived, events=events, fault=kind)


def _bad_arguments(tool: Tool, given: Any, *, may_be_text: bool) -> list[tuple[Any, str]]:
    """Each way to get them wrong that this tool allows, and what to say of it."""
    arguments = given if isinstance(given, dict) else {}
    ways: list[tuple[Any, str]] = []
    for name in [*tool.required, *arguments, *tool.parameters][:1]:
        value = arguments.get(name)
        wrong = "unknown" if isinstance(value, int | float | list | dict) else {"value": value}
        ways.append(({**arguments, name: wrong}, f"gave `{name}` a value of the wrong type"))
    for name in tool.required[:1]:
        fewer = {key: value for key, value in arguments.items() if key != name}
        ways.append((fewer, f"left out `{name}`, which is required"))
    if may_be_text:
        ways.append((json.dumps(arguments)[:-1], "cut the end off the arguments' JSON"))
    extra = _unknown_name("options", tool.parameters)
    ways.append(({**arguments, extra: True}, f"added `{extra}`, which the tool does not take"))
    return ways


def _unknown_name(name: str, known: Mapping[str, object]) -> str:
    names = (f"{name[:56]}_v{number}" for number in range(2, len(known) + 3))
    return next(each for each in names if each not in known)
