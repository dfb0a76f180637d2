"""Uses each SDK as a lesson would, so that no run pays for their imports and first-use work."""

import asyncio
import sys
import unittest  # noqa: F401 - for the tests that an examiner has run
import warnings
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from pydantic import BaseModel

from lessons.lab.values.conversation import Conversation, Refusal, Reply, say

# Python specialises a function's bytecode over its first calls, and children inherit the result.
_ROUNDS = 2
_AGENT_MODELS = ("anthropic:claude-haiku-4-5", "openai:gpt-5.4-mini", "openai-chat:gpt-5.4-mini")
_REFUSED = "Refuse this."
# A program may import these, and only one that does should pay for them.
_LEFT_COLD = ("dotenv", "httpx", "numpy")
# ZoneInfo's cache keeps a zone for as long as anything else does.
_zones: list[zoneinfo.ZoneInfo] = []


class Reading(BaseModel):
    place: str


@contextmanager
def without_optional_libraries() -> Iterator[None]:
    """The SDKs import some libraries merely because they are installed."""
    # httpx does without its command line, which would be most of the time that importing it takes.
    sys.modules.update(dict.fromkeys([*_LEFT_COLD, "httpx._main"]))  # type: ignore[arg-type]
    yield
    for name in _LEFT_COLD:
        del sys.modules[name]


def use_libraries() -> None:
    """The environment must lead the SDKs to a practice model that answers as `reply` does."""
    _ignore_retired_models()
    _share_one_tls_context()
    _zones.extend(map(zoneinfo.ZoneInfo, zoneinfo.available_timezones()))
    for _ in range(_ROUNDS):
        _use_fastapi()
        for model in _AGENT_MODELS:
            asyncio.run(_use_pydantic_ai(model))
        use_clients()


def use_clients() -> None:
    """Do this last: many imports empty the caches that `isinstance` keeps for abstract classes."""
    _use_anthropic()
    _use_openai()
    asyncio.run(_use_async_clients())
    # `asyncio.run` leaves word that this thread has no loop, which a new interpreter would not.
    asyncio.set_event_loop_policy(None)


def _ignore_retired_models() -> None:
    """Any model name works here, so a lesson's output must not change when one is retired."""
    from pydantic_ai.exceptions import DeprecatedModelWarning

    warnings.filterwarnings("ignore", category=DeprecatedModelWarning)
    warnings.filterwarnings("ignore", "The model .* is deprecated", DeprecationWarning)


def _share_one_tls_context() -> None:
    """Each HTTP client would make its own, which is slow, and no program can reach a TLS server."""
    import httpcore2

    httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)


def reply(chat: Conversation) -> Reply:
    if chat.question == _REFUSED:
        raise Refusal("It is refused.")
    return say("It is warm.") if chat.results else chat.call("measure", place="here")


def _use_anthropic() -> None:
    import anthropic
    from anthropic.types import MessageParam, ToolParam

    schema: dict[str, object] = {"type": "object", "properties": {"place": {"type": "string"}}}
    tools = [ToolParam(name="measure", description="Measure.", input_schema=schema)]
    messages: list[MessageParam] = [{"role": "user", "content": "How warm is it?"}]
    with anthropic.Anthropic() as client:
        asked = client.messages.create(model="m", max_tokens=99, tools=tools, messages=messages)
        id = next(block.id for block in asked.content if block.type == "tool_use")
        messages.append({"role": "assistant", "content": asked.content})
        messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id}]})
        client.messages.create(model="m", max_tokens=99, tools=tools, messages=messages)
        with client.messages.stream(model="m", max_tokens=99, messages=messages) as stream:
            stream.get_final_message().content[0].model_dump()
        client.messages.count_tokens(model="m", messages=messages)
        asked.to_dict()
        # The SDK builds the types of an error's details at the first one, in about 50 ms.
        for create in (client.messages.create, client.beta.messages.create):
            with suppress(anthropic.BadRequestError):
                create(model="m", max_tokens=99, messages=[{"role": "user", "content": _REFUSED}])

        @anthropic.beta_tool
        def measure(place: str) -> str:
            """Measure the warmth.

            Args:
                place: Where to measure.
            """
            return "warm"

        client.beta.messages.tool_runner(
            model="m",
            max_tokens=99,
            tools=[measure],
            messages=[{"role": "user", "content": "How warm is it?"}],
        ).until_done()


def _use_openai() -> None:
    import openai

    with openai.OpenAI() as client:
        completion = client.chat.completions.create(
            model="m",
            messages=[{"role": "user", "content": "How warm is it?"}],
            tools=[{"type": "function", "function": {"name": "measure"}}],
        )
        completion.choices[0].message.model_dump()
        client.responses.create(model="m", input="How warm is it?")
        client.responses.parse(model="m", input="How warm is it?", text_format=Reading)
        tools: Any = [openai.pydantic_function_tool(Reading, name="measure")]
        asked = client.responses.parse(model="m", input="How warm is it?", tools=tools)
        call: Any = asked.output[0]
        result: Any = {"type": "function_call_output", "call_id": call.call_id, "output": "warm"}
        client.responses.parse(model="m", input=[call, result], tools=tools)
        with suppress(openai.BadRequestError):
            client.responses.create(model="m", input=_REFUSED)


async def _use_async_clients() -> None:
    import anthropic
    import openai

    async with anthropic.AsyncAnthropic() as client:
        request: Any = {
            "model": "m",
            "max_tokens": 99,
            "tools": [{"name": "measure", "input_schema": {"type": "object"}}],
            "messages": [{"role": "user", "content": "How warm is it?"}],
        }
        await client.messages.create(**request)
        async with client.messages.stream(**request) as stream:
            await stream.get_final_message()
    async with openai.AsyncOpenAI() as other:
        await other.responses.create(model="m", input="How warm is it?")


def _use_fastapi() -> None:
    from fastapi import FastAPI
    from fastapi.testclient import TestClient

    app = FastAPI()

    @app.post("/")
    def measure(reading: Reading) -> Reading:
        return reading

    with TestClient(app) as client:
        client.post("/", json={"place": "here"})


async def _use_pydantic_ai(model: str) -> None:
    from pydantic_ai import Agent

    async with Agent(model, instructions="Be brief.") as agent:

        @agent.tool_plain
        def measure(place: str) -> str:
            """Measure the warmth.

            Args:
                place: Where to measure.
            """
            return "warm"

        @agent.tool_plain
        def rest() -> None:
            """With no section, every pattern of every style of docstring is tried on this."""

        await agent.run("How warm is it?")
        await agent.run("How warm is it?", output_type=Reading)
        async with agent.run_stream("How warm is it?") as run:
            await run.get_output()
