"""OpenAI Chat Completions: `POST /v1/chat/completions`."""

import time
from collections.abc import Iterator
from typing import Any

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from lessons.lab.examiner.model import advice
from lessons.lab.examiner.model import openai_common as common
from lessons.lab.examiner.model.protocol import (
    Json,
    event,
    lacking,
    only_fields,
    pieces,
    required,
    strings,
    typed,
)
from lessons.lab.values.conversation import Call, Conversation, Refusal, Reply

CALL_PREFIX = "call_"
error = common.error

_LACKING = ("audio", "functions", "logprobs", "web_search_options")


def parse(body: Json) -> Conversation:
    only_fields(body, CompletionCreateParamsStreaming.__annotations__)
    for feature in _LACKING:
        if body.get(feature):
            raise lacking(f"`{feature}`")
    if body.get("n") not in (None, 1):
        raise lacking("more than one choice")
    nested = 'In Chat Completions, a tool\'s name and parameters go inside its "function".'
    tools = common.tools_from(
        (f"{place}.function", required(entry, "function", dict, place, nested))
        for place, entry in common.function_tools(body)
    )
    history = _history(required(body, "messages", list))
    form = typed(body.get("response_format") or {}, dict, "response_format")
    budget = body.get("max_completion_tokens") or body.get("max_tokens")
    definition = form.get("json_schema")
    stop = body.get("stop") or []
    return Conversation(
        model=required(body, "model", str),
        turns=history.turns("messages"),
        system="\n".join(history.system),
        tools=tools,
        max_tokens=typed(budget, int, "max_completion_tokens") if budget else None,
        tool_choice=common.tool_choice(body.get("tool_choice"), tools),
        output_schema=common.output_schema(form, definition, "response_format"),
        is_output_strict=isinstance(definition, dict) and bool(definition.get("strict")),
        stop_sequences=strings([stop] if isinstance(stop, str) else stop, "stop"),
    )


def _history(messages: list[Any]) -> common.History:
    if not messages:
        raise Refusal("messages: at least one message is required", advice.NO_MESSAGES)
    history = common.History()
    for index, message in enumerate(messages):
        place = f"messages.{index}"
        typed(message, dict, place, "Each message is a dictionary with a role and a content.")
        role = common.role_of(message, place, also=("tool",))
        content, where = message.get("content"), f"{place}.content"
        if role == "tool":
            text = common.text_of(content, where, ("text",), advice.NOT_TEXT)
            history.add_result(required(message, "tool_call_id", str, place), text, place)
            continue
        history.require_answers(place)
        calls = _calls(message.get("tool_calls"), f"{place}.tool_calls")
        content = "" if calls and content is None else content
        history.add_message(role, common.text_of(content, where, ("text", "refusal")), calls)
    return history


def _calls(entries: object, place: str) -> list[Call]:
    if entries == []:
        raise Refusal(f"{place}: must not be empty", "Leave `tool_calls` out when there are none.")
    calls = []
    for index, entry in enumerate(typed(entries or [], list, place)):
        where = f"{place}.{index}"
        id = required(typed(entry, dict, where), "id", str, where)
        required(entry, "type", str, where)
        calls.append(common.call_from(required(entry, "function", dict, where), id, where))
    return calls


def render(chat: Conversation, reply: Reply, id: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text, "refusal": None}
    if reply.calls:
        message["content"] = reply.text or None
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": common.arguments_of(call)},
            }
            for call in reply.calls
        ]
    finish = "length" if reply.cut_short else "tool_calls" if reply.calls else "stop"
    if reply.is_refusal:
        message |= {"content": None, "refusal": reply.text or None}
        finish = "stop" if reply.text else "content_filter"
    return {
        "id": f"chatcmpl-{id}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": reply.metered.model if reply.metered else chat.model,
        "system_fingerprint": None if reply.metered else common.FINGERPRINT,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.tokens_read(chat),
            "completion_tokens": reply.tokens,
            "total_tokens": reply.tokens_read(chat) + reply.tokens,
        },
    }


def events(request: Json, response: Json) -> Iterator[str]:
    frame = {**response, "object": "chat.completion.chunk", "usage": None}
    choice = response["choices"][0]

    def chunk(delta: Json, finish: str | None = None) -> str:
        return event({**frame, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    text = choice["message"]["content"]
    yield chunk({"role": "assistant", "content": text and ""})
    for piece in pieces(text or ""):
        yield chunk({"content": piece})
    for piece in pieces(choice["message"]["refusal"] or ""):
        yield chunk({"refusal": piece})
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
        yield chunk({"tool_calls": [opening]})
        for piece in pieces(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    options = request.get("stream_options")
    if isinstance(options, dict) and options.get("include_usage"):
        yield event({**frame, "choices": [], "usage": response["usage"]})
    yield "data: [DONE]\n\n"
