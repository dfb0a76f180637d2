"""OpenAI Responses: `POST /v1/responses`."""

import time
from collections.abc import Iterator
from typing import Any

from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from lessons.lab.examiner.model import advice
from lessons.lab.examiner.model import openai_common as common
from lessons.lab.examiner.model.protocol import (
    Json,
    event,
    lacking,
    only_fields,
    pieces,
    required,
    typed,
)
from lessons.lab.values.conversation import Conversation, Refusal, Reply

CALL_PREFIX = "call_"
error = common.error

# These need a service that remembers, and the practice model keeps nothing.
_LACKING = ("background", "conversation", "previous_response_id", "prompt")


def parse(body: Json) -> Conversation:
    only_fields(body, ResponseCreateParamsStreaming.__annotations__)
    for feature in _LACKING:
        if body.get(feature):
            raise lacking(f"`{feature}`")
    definitions = list(common.function_tools(body))
    for place, entry in definitions:
        flat = 'In Responses, a tool\'s name and parameters stand beside its "type".'
        required(entry, "name", str, place, f"That is the shape for Chat Completions. {flat}")
    tools = common.tools_from(definitions)
    items = body.get("input")
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    history = _history(typed(items or [], list, "input"))
    instructions = typed(body.get("instructions") or "", str, "instructions")
    text = typed(body.get("text") or {}, dict, "text")
    form = typed(text.get("format") or {}, dict, "text.format")
    budget = body.get("max_output_tokens")
    return Conversation(
        model=required(body, "model", str),
        turns=history.turns("input"),
        system="\n".join(filter(None, [instructions, *history.system])),
        tools=tools,
        max_tokens=typed(budget, int, "max_output_tokens") if budget else None,
        tool_choice=common.tool_choice(body.get("tool_choice"), tools),
        output_schema=common.output_schema(form, form, "text.format"),
        is_output_strict=bool(form.get("strict")),
    )


def _history(items: list[Any]) -> common.History:
    if not items:
        raise Refusal("input: this field is required", advice.NO_MESSAGES)
    history = common.History()
    for index, item in enumerate(items):
        place = f"input.{index}"
        match typed(item, dict, place, "Each item is a dictionary.").get("type", "message"):
            case "message":
                role = common.role_of(item, place)
                kinds = ("output_text", "refusal") if role == "assistant" else ("input_text",)
                text = common.text_of(item.get("content"), f"{place}.content", kinds)
                history.add_message(role, text)
            case "function_call":
                call = common.call_from(item, required(item, "call_id", str, place), place)
                history.add_message("assistant", "", [call])
            case "function_call_output":
                where = f"{place}.output"
                text = common.text_of(item.get("output"), where, ("input_text",), advice.NOT_TEXT)
                history.add_result(required(item, "call_id", str, place), text, place)
            case "reasoning":
                pass
            case other:
                raise lacking(f"input items of the type {other!r}")
    return history


def render(chat: Conversation, reply: Reply, id: str) -> Json:
    is_filtered = reply.is_refusal and not reply.text
    reason = "content_filter" if is_filtered else "max_output_tokens" if reply.cut_short else None
    status = "incomplete" if reason else "completed"
    part: Json = {"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}
    if reply.is_refusal and reply.text:
        part = {"type": "refusal", "refusal": reply.text}
    message = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": [part]}
    calls = [
        {
            "type": "function_call",
            "id": f"fc_{id}{number}",
            "call_id": call.id,
            "name": call.name,
            "arguments": common.arguments_of(call),
        }
        for number, call in enumerate(reply.calls)
    ]
    items: list[Json] = [message, *calls] if reply.text or not calls else calls
    return {
        "id": f"resp_{id}",
        "object": "response",
        "created_at": int(time.time()),
        "model": reply.metered.model if reply.metered else chat.model,
        "status": status,
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [{**item, "status": status} for item in items],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": reply.tokens_read(chat),
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": reply.tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.tokens_read(chat) + reply.tokens,
        },
    }


def events(request: Json, response: Json) -> Iterator[str]:
    for number, (name, fields) in enumerate(_events(response)):
        kind = f"response.{name}"
        yield event({"type": kind, "sequence_number": number, **fields}, kind)


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        is_message = item["type"] == "message"
        empty: Json = {"content": []} if is_message else {"arguments": ""}
        opened = {**item, **empty, "status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": opened}
        where = {"item_id": item["id"], "output_index": index}
        yield from _text_events(item, where) if is_message else _call_events(item, where)
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}


def _text_events(item: Json, where: Json) -> Iterator[tuple[str, Json]]:
    part, where = item["content"][0], {**where, "content_index": 0}
    kind, key = part["type"], "refusal" if part["type"] == "refusal" else "text"
    yield "content_part.added", {**where, "part": {**part, key: ""}}
    for piece in pieces(part[key]):
        yield f"{kind}.delta", {**where, "delta": piece, "logprobs": []}
    yield f"{kind}.done", {**where, key: part[key], "logprobs": []}
    yield "content_part.done", {**where, "part": part}


def _call_events(item: Json, where: Json) -> Iterator[tuple[str, Json]]:
    for piece in pieces(item["arguments"]):
        yield "function_call_arguments.delta", {**where, "delta": piece}
    done = {"name": item["name"], "arguments": item["arguments"]}
    yield "function_call_arguments.done", {**where, **done}
