"""Answers one HTTP request to the practice model."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from pydantic_core import from_json

from lessons.lab.examiner.model import listing
from lessons.lab.examiner.model.anthropic.messages import Messages
from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.model.fields import Json, lacking, optional, typed
from lessons.lab.examiner.model.general import obey
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.examiner.model.openai.chat import ChatCompletions
from lessons.lab.examiner.model.openai.embeddings import Embeddings
from lessons.lab.examiner.model.openai.responses import Responses
from lessons.lab.examiner.model.protocol import Answer, WireProtocol
from lessons.lab.values.conversation import (
    CHARS_PER_TOKEN,
    Conversation,
    LessonModel,
    Refusal,
    Reply,
    until_stop,
    within_budget,
)
from lessons.sandbox.config import MIB

MAX_REQUEST_BYTES = 1 * MIB
_MESSAGES, _CHAT, _RESPONSES = "/v1/messages", "/v1/chat/completions", "/v1/responses"


def is_model_call(method: str, target: str) -> bool:
    """Whether a request asks for a reply, and not for a count, embeddings or the like."""
    return method == "POST" and target.partition("?")[0] in (_MESSAGES, _CHAT, _RESPONSES)


class Service:
    """The practice model for one start of a program."""

    def __init__(self, model: LessonModel) -> None:
        self._model = model
        self._messages, self._responses = Messages(), Responses()
        self._embeddings = Embeddings()
        self._ids: set[str] = set()
        self._protocols: dict[str, WireProtocol] = {
            _MESSAGES: self._messages,
            _CHAT: ChatCompletions(),
            _RESPONSES: self._responses,
        }

    def answer(self, method: str, target: str, request: bytes) -> Exchange:
        path, notes = target.partition("?")[0], Notes()
        if is_model_call(method, path):
            protocol = self._protocols[path]
            try:
                return self._converse(protocol, request, notes)
            except Refusal as refusal:
                return Exchange(request, protocol.error(refusal), refusal=refusal)
        try:
            response, summary = self._endpoint(method, path)(_decode(request or b"{}"), notes)
        except Refusal as refusal:
            error = (self._messages if path.startswith(_MESSAGES) else self._responses).error
            summary = f"Refused {method} {path:.80}."
            return Exchange(request, error(refusal), refusal=refusal, summary=summary)
        return Exchange(request, response, remarks=notes.remarks(), summary=summary)

    def _endpoint(self, method: str, path: str) -> Callable[[Json, Notes], Answer]:
        match [method, *map(unquote, path.split("/")[1:])]:
            case ["POST", "v1", "messages", "count_tokens"]:
                return self._messages.count_tokens
            case ["POST", "v1", "responses", "input_tokens"]:
                return self._responses.count_tokens
            case ["POST", "v1", "embeddings"]:
                return self._embeddings.create
            case ["GET", "v1", "responses", id]:
                return lambda *_: self._responses.retrieve(id)
            case ["DELETE", "v1", "responses", id]:
                return lambda *_: self._responses.delete(id)
            case ["GET", "v1", "models"]:
                return lambda *_: listing.models()
            case ["GET", "v1", "models", name]:
                return lambda *_: listing.model(name)
        missing = lacking(f"{method} {path}")
        raise Refusal(missing.message, missing.advice, status=404)

    def _converse(self, protocol: WireProtocol, sent: bytes, notes: Notes) -> Exchange:
        request = protocol.parse(_decode(sent), notes)
        is_streamed = optional(request.body, "stream", False)
        chat = replace(
            request.chat,
            is_streamed=is_streamed,
            other_fields=notes.other_fields,
            provider="anthropic" if protocol is self._messages else "openai",
        )
        if chat.tokens > MAX_REQUEST_BYTES // CHARS_PER_TOKEN:  # The service may hold most of it.
            raise _too_large("conversations")
        reply = self._model(chat)
        if not isinstance(reply, Reply):
            raise TypeError(
                f"model.py: reply(chat) returned {reply!r:.80}. It must return say(...), "
                "chat.call(...) or another Reply."
            )
        if not reply.is_written:
            reply = _as_asked(chat, reply, notes)
        id, calls = self._new_id(sent), reply.calls
        named = [replace(c, id=f"{protocol.CALL_PREFIX}{id}{n}") for n, c in enumerate(calls)]
        reply = replace(reply, calls=tuple(named))
        response = protocol.render(replace(request, chat=chat), reply, id)
        events = tuple(protocol.events(request.body, response)) if is_streamed else ()
        remarks = (*notes.remarks(is_live=bool(reply.metered)), *reply.remarks)
        return Exchange(sent, response, chat, reply, events=events, remarks=remarks)

    def _new_id(self, sent: bytes) -> str:
        """The same in every run of a program, and new for a request that is sent again."""
        while (id := hashlib.sha256(sent).hexdigest()[:20]) in self._ids:
            sent = id.encode()
        self._ids.add(id)
        return id


def _as_asked(chat: Conversation, reply: Reply, notes: Notes) -> Reply:
    if not reply.metered:
        reply = within_budget(_after_prefill(chat, obey(chat, reply), notes), chat.max_tokens)
    reply = until_stop(reply, chat.stop_sequences)
    return reply if chat.allows_parallel_calls else replace(reply, calls=reply.calls[:1])


def _after_prefill(chat: Conversation, reply: Reply, notes: Notes) -> Reply:
    """The rest of a reply whose start the program wrote."""
    start = chat.prefill.lstrip()
    if not start or reply.calls:
        return reply
    if start == "{" and chat.output_schema is None:
        reply = obey(replace(chat, output_schema={"type": "object"}), reply)
    if not reply.text.startswith(start):
        notes.add(
            "The last message is the assistant's, and a real model would carry on from its words. "
            "The practice model cannot, so it answered from the start."
        )
    return replace(reply, text=reply.text.removeprefix(start))


def _too_large(what: str) -> Refusal:
    return Refusal(
        f"The practice model takes {what} of up to {MAX_REQUEST_BYTES // MIB} MiB.",
        "Look for a history or a tool's result that grows without end.",
        status=413,
    )


def _decode(request: bytes) -> Json:
    if len(request) > MAX_REQUEST_BYTES:
        raise _too_large("requests")
    try:
        return typed(from_json(request, allow_inf_nan=False), dict, "The request's body")
    except ValueError as error:
        raise Refusal(f"The request's body is not JSON: {error}") from error
