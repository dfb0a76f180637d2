"""The unmodified SDKs against the practice model's three protocols."""

import asyncio
import json

import anthropic
import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from pydantic_ai import Agent, NativeOutput

from lessons.lab.api import say, together
from lessons.lab.examiner.model import service
from lessons.lab.examiner.threaded_model import practice_model
from tests.support.strategies import json_values

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
QUESTION = {"role": "user", "content": "Weather?"}
MODELS = ["anthropic:claude-haiku-4-5", "openai:any-name", "openai-chat:any-name"]


class Forecast(BaseModel):
    city: str
    days: int


def weather_model(chat):
    if chat.answer_schema:
        return chat.typed_answer(city="Oslo", days=3)
    if chat.results:
        return say(" and ".join(result.text for result in chat.results))
    return together(chat.call("sky", city="Oslo"), chat.call("sky", city="Lima"))


@pytest.fixture(scope="module", autouse=True)
def served():
    with pytest.MonkeyPatch.context() as patch, practice_model(weather_model):
        for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
            patch.setenv(name, "none")
        yield


def sky(city: str) -> str:
    return f"clear in {city}"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("streamed", [False, True])
def test_pydantic_ai_makes_parallel_calls_and_counts_usage(model, streamed):
    async def ask():
        async with Agent(model, tools=[sky]) as agent:
            if not streamed:
                result = await agent.run("Weather?")
                return result.output, result.usage
            async with agent.run_stream("Weather?") as run:
                return await run.get_output(), run.usage

    output, usage = asyncio.run(ask())
    assert (output, usage.requests) == ("clear in Oslo and clear in Lima", 2)
    assert usage.input_tokens > usage.output_tokens > 0


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("output_type", [Forecast, NativeOutput(Forecast)], ids=["tool", "native"])
def test_pydantic_ai_gets_typed_output(model, output_type):
    async def ask():
        async with Agent(model, output_type=output_type) as agent:
            return (await agent.run("Weather?")).output

    assert asyncio.run(ask()) == Forecast(city="Oslo", days=3)


def test_anthropic_streams_what_it_would_send_whole():
    tools = [{"name": "sky", "input_schema": SCHEMA}]
    request = {"model": "m", "max_tokens": 99, "messages": [QUESTION], "tools": tools}
    whole = anthropic.Anthropic().messages.create(**request)
    anthropic.types.Message.model_validate(whole.to_dict())
    with anthropic.Anthropic().messages.stream(**request) as stream:
        streamed = stream.get_final_message()
    for message in (whole, streamed):
        assert [block.input["city"] for block in message.content] == ["Oslo", "Lima"]
        assert (message.stop_reason, message.usage) == ("tool_use", whole.usage)


def test_chat_completions_streams_what_it_would_send_whole():
    tools = [{"type": "function", "function": {"name": "sky", "parameters": SCHEMA}}]
    request = {"model": "m", "messages": [QUESTION], "tools": tools}
    completions = openai.OpenAI().chat.completions
    whole = completions.create(**request)
    openai.types.chat.ChatCompletion.model_validate(whole.to_dict())
    with completions.stream(**request, stream_options={"include_usage": True}) as stream:
        streamed = stream.get_final_completion()
    for completion in (whole, streamed):
        calls = completion.choices[0].message.tool_calls
        assert [json.loads(call.function.arguments)["city"] for call in calls] == ["Oslo", "Lima"]
        assert completion.usage == whole.usage


def test_responses_streams_what_it_would_send_whole():
    tools = [{"type": "function", "name": "sky", "parameters": SCHEMA}]
    request = {"model": "m", "input": "Weather?", "tools": tools}
    whole = openai.OpenAI().responses.create(**request)
    openai.types.responses.Response.model_validate(whole.to_dict())
    with openai.OpenAI().responses.stream(**request) as stream:
        streamed = stream.get_final_response()
    for response in (whole, streamed):
        assert [json.loads(item.arguments)["city"] for item in response.output] == ["Oslo", "Lima"]


def test_each_sdks_own_parse_gets_typed_output():
    client, asked = openai.OpenAI(), {"model": "m", "messages": [QUESTION]}
    parsed = [
        client.chat.completions.parse(**asked, response_format=Forecast).choices[0].message.parsed,
        client.responses.parse(model="m", input="Weather?", text_format=Forecast).output_parsed,
        anthropic.Anthropic()
        .messages.parse(**asked, max_tokens=99, output_format=Forecast)
        .parsed_output,
    ]
    assert parsed == [Forecast(city="Oslo", days=3)] * 3


def test_a_reply_is_cut_at_max_tokens():
    message = anthropic.Anthropic().messages.create(model="m", max_tokens=2, messages=[QUESTION])
    assert (message.stop_reason, message.usage.output_tokens) == ("max_tokens", 2)


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def result(id, content="clear"):
    return {"type": "tool_result", "tool_use_id": id, "content": content}


def tool(name="sky", **fields):
    return {"name": name, "input_schema": SCHEMA, **fields}


TEXT = {"type": "text", "text": "Here"}
USES = [{"type": "tool_use", "id": id, "name": "sky", "input": {}} for id in "ab"]
ASKED = [QUESTION, {"role": "assistant", "content": USES}]


def send_to_anthropic(fields):
    body = {"model": "m", "max_tokens": 99, "messages": [QUESTION], **fields}
    body = {key: value for key, value in body.items() if value is not None}
    return anthropic.Anthropic().post("/v1/messages", body=body, cast_to=object)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"messages": ASKED}, "a, b has no tool_result"),
        ({"messages": [*ASKED, user(result("a"))]}, "b has no tool_result"),
        ({"messages": [*ASKED, user(TEXT, result("a"), result("b"))]}, "at the start"),
        ({"messages": [user(result("a"))]}, "has no tool_use a"),
        ({"messages": [*ASKED, user(result("a"), result("a"))]}, "more than one result"),
        ({"messages": [*ASKED, user(result("a", {}), result("b"))]}, "must be a string or a list"),
        ({"messages": [{"role": "tool", "content": "x"}]}, "not a role"),
        ({"messages": [{"role": "system", "content": "x"}, QUESTION]}, "may not be a system"),
        ({"messages": []}, "at least one"),
        ({"messages": [user()]}, "must not be empty"),
        ({"messages": [user({"type": "text", "text": ""})]}, "must not be empty"),
        ({"max_tokens": None}, "max_tokens: this field is required"),
        ({"tools": [tool("the sky")]}, "not a valid name"),
        ({"tools": [tool("x" * 129)]}, "not a valid name"),
        ({"tools": [tool(), tool()]}, "used twice"),
        ({"tools": [{"name": "sky"}]}, "input_schema: this field is required"),
        ({"tools": [tool(input_schema={"type": "string"})]}, "must be 'object'"),
        ({"tools": [tool(function="sky")]}, "no such field"),
        ({"functions": []}, "no such field"),
        ({"messages": [user({"type": "image"})]}, "does not support image blocks"),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "does not support"),
    ],
)
def test_what_anthropic_refuses(fields, words):
    with pytest.raises(anthropic.BadRequestError) as refused:
        send_to_anthropic(fields)
    assert refused.value.body["error"]["type"] == "invalid_request_error"
    assert words in refused.value.body["error"]["message"]


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": [QUESTION, QUESTION]},
        {"messages": [*ASKED, user(result("b")), user(result("a"), TEXT)]},
        {"messages": [*ASKED, user(result("a", ""), result("b", []))]},
        {"messages": [QUESTION, {"role": "system", "content": "Be brief."}]},
        {"tools": [tool(description="")], "temperature": 0},
    ],
)
def test_what_anthropic_accepts(fields):
    assert send_to_anthropic(fields)["type"] == "message"


CHAT_CALL = {"id": "a", "type": "function", "function": {"name": "sky", "arguments": "{}"}}
CHAT_ASKED = [QUESTION, {"role": "assistant", "tool_calls": [CHAT_CALL]}]
CHAT_RESULT = {"role": "tool", "tool_call_id": "a", "content": "clear"}
ITEM_CALL = {"type": "function_call", "call_id": "a", "name": "sky", "arguments": "{}"}
ITEM_RESULT = {"type": "function_call_output", "call_id": "a", "output": "clear"}
FLAT = {"type": "function", "name": "sky"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"messages": CHAT_ASKED}, "a has no result"),
        ({"messages": [*CHAT_ASKED, QUESTION, CHAT_RESULT]}, "a has no result"),
        ({"messages": [QUESTION, CHAT_RESULT]}, "no tool call with the id a"),
        ({"messages": [*CHAT_ASKED, {**CHAT_RESULT, "content": {}}]}, "must be a string or"),
        ({"messages": [{"role": "assistant", "content": "x", "tool_calls": []}]}, "not be empty"),
        ({"messages": [QUESTION], "tools": [FLAT]}, "function: this field is required"),
        ({"messages": [QUESTION], "logprobs": True}, "does not support"),
        ({"input": [QUESTION, ITEM_CALL]}, "a has no result"),
        ({"input": [QUESTION, ITEM_RESULT]}, "no tool call with the id a"),
        ({"input": [ITEM_CALL, {**ITEM_RESULT, "output": {}}]}, "must be a string or"),
        ({"input": "x", "tools": [{"type": "function", "function": FLAT}]}, "name: this field is"),
        ({"input": "x", "tools": [{**FLAT, "name": "x" * 65}]}, "1 to 64"),
        ({"input": "x", "tools": [{**FLAT, "parameters": SCHEMA, "strict": True}]}, "strict"),
        ({"input": "x", "previous_response_id": "resp_1"}, "no stored response"),
    ],
)
def test_what_openai_refuses(fields, words):
    path = "/responses" if "input" in fields else "/chat/completions"
    with pytest.raises(openai.BadRequestError) as refused:
        openai.OpenAI().post(path, body={"model": "m", **fields}, cast_to=object)
    assert refused.value.type == "invalid_request_error"
    assert words in refused.value.body["message"]


def test_an_endpoint_that_it_lacks_says_so():
    with pytest.raises(openai.NotFoundError, match="does not support POST /v1/moderations"):
        openai.OpenAI().moderations.create(input="x")


def test_both_sdks_can_list_the_models_and_look_one_up():
    for client in (anthropic.Anthropic(), openai.OpenAI()):
        (listed,) = client.models.list()
        type(listed).model_validate(listed.to_dict())
        assert (listed.id, client.models.retrieve("a/b").id) == ("practice-model", "a/b")


SYSTEM = {"role": "system", "content": "Be brief."}
CLOSED = {**SCHEMA, "additionalProperties": False}
SOUND_REQUESTS = {
    "/v1/messages": {
        "model": "claude-opus-5-5",
        "max_tokens": 99,
        "system": [{**TEXT, "cache_control": {"type": "ephemeral", "ttl": "1h"}}],
        "thinking": {"type": "adaptive", "display": "omitted"},
        "thread": {"type": "create"},
        "stop_sequences": ["END"],
        "messages": [*ASKED, user(result("a", [TEXT]), result("b")), SYSTEM],
        "tools": [tool(description="Sky")],
        "tool_choice": {"type": "tool", "name": "sky"},
        "output_config": {"format": {"type": "json_schema", "schema": CLOSED}, "effort": "low"},
    },
    "/v1/chat/completions": {
        **{"model": "gpt-5", "n": 2, "stop": ["END"], "reasoning_effort": "low", "top_p": 0.5},
        "messages": [*CHAT_ASKED, CHAT_RESULT],
        "tools": [{"type": "function", "function": {"name": "sky", "parameters": SCHEMA}}],
        "tool_choice": {"type": "function", "function": {"name": "sky"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}},
    },
    "/v1/responses": {
        **{"model": "gpt-5", "include": ["reasoning.encrypted_content"], "metadata": {"a": "b"}},
        "reasoning": {"effort": "low", "summary": "auto"},
        "input": [QUESTION, ITEM_CALL, ITEM_RESULT],
        "tools": [{**FLAT, "parameters": CLOSED, "strict": True}],
        "text": {"format": {"type": "json_schema", "name": "a", "schema": SCHEMA}},
    },
}


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places_in(value[key])


@pytest.mark.parametrize("path", SOUND_REQUESTS)
@settings(max_examples=40)
@given(json_values, st.booleans())
def test_any_value_anywhere_in_a_request_is_answered_or_refused(path, value, stream):
    body = json.loads(json.dumps({"model": "m", "stream": stream, **SOUND_REQUESTS[path]}))
    whole = json.dumps(body).encode()
    assert service.Service(weather_model).answer("POST", path, whole).status == 200
    for holder, key in list(places_in(body)):
        sound, holder[key] = holder[key], value
        exchange = service.Service(weather_model).answer("POST", path, json.dumps(body).encode())
        assert exchange.status in (200, 400)
        assert exchange.body
        holder[key] = sound


@pytest.mark.parametrize("reply", ["is_refusal=True", "cut_short=True"])
def test_a_refusal_or_a_cut_reply_is_not_made_to_fit_a_schema(examine, reply):
    code = """
    import openai
    schema = {"name": "s", "schema": {"type": "object", "properties": {"a": {"type": "string"}}}}
    [choice] = openai.OpenAI().chat.completions.create(
        model="m",
        messages=[{"role": "user", "content": "Hello"}],
        response_format={"type": "json_schema", "json_schema": schema},
    ).choices
    print(choice.message.refusal or choice.message.content)
    """
    model = f"reply = lambda chat: Reply('No', {reply})"
    assert examine("", code, model, graded=False).output == "No\n"


def test_a_request_that_is_sent_again_gets_new_ids():
    model, body = service.Service(lambda chat: say("Hello.")), b'{"model": "m", "input": "Hi"}'
    assert len({model.answer("POST", "/v1/responses", body).response["id"] for _ in range(3)}) == 3
