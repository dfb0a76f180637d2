"""No field of the SDKs' request types is ignored in silence."""

import asyncio
import collections.abc
from dataclasses import replace
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest
from anthropic.types import beta, message_create_params
from anthropic.types.beta import message_count_tokens_params
from anthropic.types.beta import message_create_params as beta_create_params
from openai.types import EmbeddingCreateParams, chat, responses, shared_params
from openai.types.responses import input_token_count_params, response_create_params
from pydantic_ai import Agent
from typing_extensions import is_typeddict

from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.lab.examiner.threaded_model import practice_model
from tests.lab.protocols.sending import (
    CHAT,
    CLOSED,
    COUNT,
    EMBEDDINGS,
    INPUT_TOKENS,
    MESSAGES,
    QUESTION,
    RESPONSES,
    Sender,
    assistant,
    text,
    tools,
    user,
    weather_model,
)

USE = {"type": "tool_use", "id": "a", "name": "sky", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "clear"}
CALL = {"type": "function_call", "call_id": "a", "name": "sky", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "clear"}
PART = {"type": "input_text", "text": "Hi"}


def with_tools(path, **fields):
    return {"tools": tools(path), **fields}


def top(path, **fields):
    return lambda more: with_tools(path, **fields) | more if path != EMBEDDINGS else more


# Each type, with the request that holds one of it.
PARTS = [
    (MESSAGES, message_create_params.MessageCreateParamsStreaming, top(MESSAGES)),
    (MESSAGES, beta_create_params.MessageCreateParamsStreaming, top(MESSAGES)),
    (MESSAGES, beta.BetaToolParam, lambda f: {"tools": [tools(MESSAGES, CLOSED)[0] | f]}),
    (MESSAGES, beta.BetaOutputConfigParam, lambda f: {"output_config": f}),
    (MESSAGES, beta.BetaTextBlockParam, lambda f: {"system": [text() | f]}),
    (
        MESSAGES,
        beta.BetaToolUseBlockParam,
        lambda f: {"messages": [QUESTION, assistant(USE | f), user(RESULT)]},
    ),
    (
        MESSAGES,
        beta.BetaToolResultBlockParam,
        lambda f: {"messages": [QUESTION, assistant(USE), user(RESULT | f)]},
    ),
    (
        MESSAGES,
        beta.BetaSystemMessageParam,
        lambda f: {"messages": [QUESTION, {"role": "system", "content": "Hi"} | f]},
    ),
    (
        MESSAGES,
        beta.BetaThinkingConfigAdaptiveParam,
        lambda f: {"thinking": {"type": "adaptive"} | f},
    ),
    (MESSAGES, beta.BetaToolChoiceAutoParam, lambda f: {"tool_choice": {"type": "auto"} | f}),
    (COUNT, message_count_tokens_params.MessageCountTokensParams, top(COUNT)),
    (CHAT, chat.completion_create_params.CompletionCreateParamsStreaming, top(CHAT)),
    (CHAT, shared_params.FunctionDefinition, lambda f: {"tools": tools(CHAT, CLOSED, **f)}),
    (CHAT, chat.ChatCompletionUserMessageParam, lambda f: {"messages": [QUESTION | f]}),
    (CHAT, chat.ChatCompletionContentPartTextParam, lambda f: {"messages": [user(text() | f)]}),
    (CHAT, chat.ChatCompletionStreamOptionsParam, lambda f: {"stream": True, "stream_options": f}),
    (RESPONSES, response_create_params.ResponseCreateParamsStreaming, top(RESPONSES)),
    (RESPONSES, responses.FunctionToolParam, lambda f: {"tools": tools(RESPONSES, CLOSED, **f)}),
    (RESPONSES, responses.ResponseTextConfigParam, lambda f: {"text": f}),
    (RESPONSES, shared_params.Reasoning, lambda f: {"reasoning": f}),
    (RESPONSES, responses.ResponseInputTextParam, lambda f: {"input": [user(PART | f)]}),
    (RESPONSES, responses.ResponseFunctionToolCallParam, lambda f: {"input": [CALL | f, OUTPUT]}),
    (RESPONSES, response_create_params.PromptCacheOptions, lambda f: {"prompt_cache_options": f}),
    (INPUT_TOKENS, input_token_count_params.InputTokenCountParams, top(INPUT_TOKENS)),
    (EMBEDDINGS, EmbeddingCreateParams, top(EMBEDDINGS)),
]
# These ask for nothing: they name the kind of a part, or come back with the model's own.
LABELS = {"type", "role", "id", "status", "caller"}
# Pydantic AI sends these by itself.
UNASKED = {"context", "comparison_response_id"}
# These are honoured by a count that stays the same.
NOT_COUNTED = {
    *("model", "tool_choice", "parallel_tool_calls"),
    *("thinking", "cache_control", "output_config", "text", "reasoning"),
}
# Where the type alone leads to a value that asks for the default, or for nothing.
VALUES = {
    "parallel_tool_calls": False,
    "max_output_tokens": 16,
    "thread": {"type": "continue", "previous_message_id": "msg_1"},
    "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": CLOSED}},
    "format": {"type": "json_object"},
}
BY_PATH = {
    (MESSAGES, "thinking"): {"type": "adaptive"},
    (MESSAGES, "format"): {"type": "json_schema", "schema": CLOSED},
    (RESPONSES, "store"): False,
    (RESPONSES, "truncation"): "auto",
    (RESPONSES, "include"): ["message.output_text.logprobs"],
}


def sample(hint, depth=0):
    origin, arguments = get_origin(hint), [a for a in get_args(hint) if a is not NoneType]
    if origin in (Union, UnionType):
        return sample(arguments[0], depth)
    if origin is Literal:
        return arguments[-1]
    if is_typeddict(hint):
        hints = get_type_hints(hint) if depth < 4 else {}
        return {name: sample(inner, depth + 1) for name, inner in hints.items()}
    if origin is dict:
        return {"a": sample(arguments[1], depth)}
    if origin and issubclass(origin, collections.abc.Iterable):
        return [sample(arguments[0], depth)]
    return {bool: True, int: 2, float: 0.5}.get(hint, "something_else")


def effect(exchange):
    """All that an exchange came to, but for what any change to the request alters."""
    asked = exchange.chat and replace(exchange.chat, other_fields=())
    response = exchange.response
    shown = [response.get(name) for name in ("usage", "input_tokens", "data", "store", "metadata")]
    parts = [len(response.get(name, [])) for name in ("content", "choices", "output")]
    return (
        asked,
        shown,
        parts,
        len(exchange.events),
        exchange.remarks,
        response["model"] if "data" in response else None,
    )


@pytest.mark.parametrize(
    ("path", "kind", "holding"), PARTS, ids=lambda p: getattr(p, "__name__", p)
)
def test_every_field_has_an_effect_or_a_remark_or_is_refused(path, kind, holding):
    plain = Sender()(path, **holding({}))
    assert (plain.status, plain.remarks[path == EMBEDDINGS :]) == (200, ())
    silent = []
    for name, hint in get_type_hints(kind).items():
        value = BY_PATH.get((path, name), VALUES.get(name, sample(hint)))
        exchange = Sender()(path, **holding({name: value}))
        if not exchange.refusal and effect(exchange) == effect(plain):
            silent.append(name)
    excused = LABELS | UNASKED | (NOT_COUNTED if path in (COUNT, INPUT_TOKENS) else set())
    assert set(silent) <= excused


def test_a_remark_names_the_fields_once_however_long_the_history(send):
    named = QUESTION | {"name": "ann", "time": "noon"}
    assert send(CHAT, messages=[named] * 3, temperature=0, seed=0, user="ann").remarks == (
        "The API has no field `messages.time`, so the model never sees it. Check the name's "
        "spelling and place.",
        "The practice model takes no notice of `temperature` or `seed`: it follows rules, and "
        "gives the same reply every time.",
        "The practice model takes no notice of `user` or `messages.name`. The real service does.",
    )


def test_a_field_that_asks_for_nothing_earns_no_remark(send):
    fields = {"store": False, "logprobs": False, "modalities": ["text"], "seed": None, "n": 1}
    assert send(CHAT, **fields).remarks == ()


@pytest.mark.parametrize(
    "model",
    [
        *("anthropic:claude-haiku-4-5", "anthropic:claude-opus-5-5"),
        *("openai:gpt-5.4-mini", "openai:gpt-6-sol", "openai-chat:gpt-5.4-mini"),
    ],
)
def test_what_pydantic_ai_sends_by_itself_earns_no_remark(model, monkeypatch):
    def sky(city: str) -> str:
        return "clear"

    async def converse():
        async with Agent(model, instructions="Be brief.", tools=[sky]) as agent:
            first = await agent.run("Weather?")
            async with agent.run_stream("Again?", message_history=first.all_messages()) as run:
                await run.get_output()

    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "none")
    with practice_model(weather_model) as exchanges:
        asyncio.run(converse())
    assert [exchange.remarks for exchange in exchanges] == [()] * 4


@pytest.mark.parametrize("track", read_course(BUNDLED_COURSE), ids=lambda track: track.slug)
def test_a_solution_earns_no_remark_on_its_requests(grader, track):
    lesson = list(track.lessons.values())[len(track.lessons) // 2]
    report = grader.grade(lesson, lesson.solution, graded=False)
    said = [remark.message for remark in report.remarks if not remark.file]
    assert report.has_replies
    assert [each for each in said if not each.startswith("Embeddings here are simulated")] == []
