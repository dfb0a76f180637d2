"""Anthropic Messages: `POST /v1/messages`."""

import json
from collections.abc import Iterator

from anthropic.types.beta import BetaJSONOutputFormatParam, BetaOutputConfigParam
from anthropic.types.beta.message_count_tokens_params import MessageCountTokensParams
from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming

from lessons.lab.examiner.model.anthropic import by_model, history, tools
from lessons.lab.examiner.model.anthropic.caching import Cache, breakpoints
from lessons.lab.examiner.model.anthropic.odd_inputs import OddInputs
from lessons.lab.examiner.model.anthropic.thinking import Thinking
from lessons.lab.examiner.model.anthropic.threads import Threads
from lessons.lab.examiner.model.fields import (
    Json,
    at_least,
    dictionary,
    one_of,
    optional,
    refuse_lacking,
    required,
    strings,
)
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.examiner.model.protocol import Answer, Request, event, pieces
from lessons.lab.values.conversation import Conversation, Refusal, Reply, count_tokens

_PROMPT = (
    *("model", "messages", "system", "tools", "tool_choice"),
    *("output_config", "thinking", "cache_control"),
)
_REPLY = ("max_tokens", "stop_sequences", "stream", "thread")
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    408: "timeout_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class Messages:
    CALL_PREFIX = "toolu_"

    def __init__(self) -> None:
        self._threads, self._thinking, self._cache = Threads(), Thinking(), Cache()
        self._odd_inputs = OddInputs()

    def parse(self, body: Json, notes: Notes) -> Request:
        notes.read(body, MessageCreateParamsStreaming, "", *_PROMPT, *_REPLY, *by_model.SAMPLING)
        required(body, "max_tokens", int)
        body = self._threads.whole(body, notes)
        chat = self._conversation(body, notes)
        by_model.remark(body, chat, notes)
        return Request(body, chat, notes)

    def count_tokens(self, body: Json, notes: Notes) -> Answer:
        notes.read(body, MessageCountTokensParams, "", *_PROMPT)
        tokens = self._conversation(body, notes).tokens
        return Answer({"input_tokens": tokens}, f"Counted a request's tokens: about {tokens:,}.")

    def _conversation(self, body: Json, notes: Notes) -> Conversation:
        refuse_lacking(body, "container", "mcp_servers", "compaction")
        declared = tools.read(body, notes)
        system, turns = history.read(self._odd_inputs.emptied(body), notes)
        offered = tools.after_changes(declared, body, notes)
        choice, allows_parallel_calls = tools.choice(body, offered, notes)
        schema = _output_schema(body, notes)
        tools.require_simple(offered, schema)
        chat = Conversation(
            model=required(body, "model", str),
            system=system,
            turns=turns,
            tools=offered,
            max_tokens=at_least(body, "max_tokens", 0),
            tool_choice=choice,
            allows_parallel_calls=allows_parallel_calls,
            output_schema=schema,
            stop_sequences=_stop_sequences(body),
            prefill=history.prefill(body, turns),
        )
        if breakpoints(body, notes):
            notes.simulate("cache_control")
        self._thinking.check(body, chat, notes)
        return chat

    def render(self, request: Request, reply: Reply, id: str) -> Json:
        self._odd_inputs.note(reply, request.notes)
        thinking = self._thinking.blocks(request, reply)
        content = [*thinking, *([{"type": "text", "text": reply.text}] if reply.text else [])]
        content += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in reply.calls
        ]
        thought = 0 if reply.metered else sum(count_tokens(each["thinking"]) for each in thinking)
        response = {
            "id": f"msg_{id}",
            "type": "message",
            "role": "assistant",
            "model": reply.metered.model if reply.metered else request.chat.model,
            "content": content,
            "stop_reason": _stop_reason(reply),
            "stop_sequence": reply.stopped_at,
            "usage": self._cache.usage(request, reply) | {"output_tokens": reply.tokens + thought},
        }
        self._threads.keep(request.body, response)
        return response

    def events(self, request: Json, response: Json) -> Iterator[str]:
        def named(kind: str, **fields: object) -> str:
            return event({"type": kind, **fields}, kind)

        usage = response["usage"]
        ending = {name: response[name] for name in ("stop_reason", "stop_sequence")}
        opening = {**dict.fromkeys(ending), "content": [], "usage": usage | {"output_tokens": 1}}
        yield named("message_start", message={**response, **opening})
        for index, block in enumerate(response["content"]):
            empty, deltas = _in_pieces(block)
            yield named("content_block_start", index=index, content_block=block | empty)
            for delta in deltas:
                yield named("content_block_delta", index=index, delta=delta)
            yield named("content_block_stop", index=index)
        yield named("message_delta", delta=ending, usage=usage)
        yield named("message_stop")

    def error(self, refusal: Refusal) -> Json:
        usual = "api_error" if refusal.status >= 500 else "invalid_request_error"
        error: Json = {"type": _ERROR_TYPES.get(refusal.status, usual), "message": refusal.message}
        if refusal.code:
            error["details"] = {"error_code": refusal.code}
        return {"type": "error", "error": error}


def _output_schema(body: Json, notes: Notes) -> Json | None:
    config, place = dictionary(body, "output_config"), "output_config.format"
    notes.read(config, BetaOutputConfigParam, "output_config", "format")
    if not (form := dictionary(config, "format", "output_config")):
        return None
    notes.read(form, BetaJSONOutputFormatParam, place, "type", "schema")
    one_of(form.get("type"), ["json_schema"], f"{place}.type")
    schema = required(form, "schema", dict, place)
    tools.require_strict(schema, f"{place}.schema")
    return schema


def _stop_sequences(body: Json) -> tuple[str, ...]:
    sequences = strings(optional(body, "stop_sequences", []), "stop_sequences")
    if not all(sequence.strip() for sequence in sequences):
        raise Refusal(
            "stop_sequences: each must hold more than white space",
            "This service cannot stop at a line end. Stop at a word, or cut the reply yourself.",
        )
    return sequences


def _stop_reason(reply: Reply) -> str:
    if reply.is_refusal:
        return "refusal"
    if reply.cut_short:
        return "max_tokens"
    if reply.stopped_at is not None:
        return "stop_sequence"
    return "tool_use" if reply.calls else "end_turn"


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """What a block's fields are as a stream opens it, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": p} for p in pieces(block["text"])]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": p} for p in pieces(block["thinking"])]
        signed = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*deltas, signed]
    parts = pieces(json.dumps(block["input"]))
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": part} for part in parts]
