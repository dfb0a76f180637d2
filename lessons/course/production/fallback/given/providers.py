"""One streamed request to each provider.

Both write the reply's words to the screen as they arrive, and return the whole reply as a list of
blocks in Anthropic's form. Both raise their SDK's `APIError` if the request fails.
"""

import json

import anthropic
import openai
import screen
import shop

# With a second provider at hand, the customer need not wait for retries of the first.
primary = anthropic.Anthropic(timeout=10, max_retries=0)
backup = openai.OpenAI(timeout=10, max_retries=0)

OPENAI_TOOLS = [
    {
        "type": "function",
        "function": {
            "name": tool["name"],
            "description": tool["description"],
            "parameters": tool["input_schema"],
        },
    }
    for tool in shop.TOOLS
]


def ask_anthropic(messages):
    with primary.messages.stream(
        model="claude-haiku-4-5",
        max_tokens=500,
        system=shop.SYSTEM,
        tools=shop.TOOLS,
        messages=messages,
    ) as stream:
        for piece in stream.text_stream:
            screen.write(piece)
        reply = stream.get_final_message()
    screen.finish()
    fields = {"type", "text", "id", "name", "input"}
    return [block.model_dump(include=fields) for block in reply.content]


def ask_openai(messages):
    """`messages` must be in OpenAI's form, with the system prompt among them."""
    text, calls = "", {}
    with backup.chat.completions.create(
        model="gpt-5.4-mini",
        max_completion_tokens=500,
        tools=OPENAI_TOOLS,
        messages=messages,
        stream=True,
    ) as stream:
        for delta in (choice.delta for chunk in stream for choice in chunk.choices):
            if delta.content:
                screen.write(delta.content)
                text += delta.content
            for part in delta.tool_calls or []:
                if part.id:
                    calls[part.index] = {"id": part.id, "name": part.function.name, "json": ""}
                calls[part.index]["json"] += part.function.arguments or ""
    screen.finish()
    words = [{"type": "text", "text": text}] if text else []
    return words + [as_block(call) for call in calls.values()]


def as_block(call):
    try:
        arguments = json.loads(call["json"])
    except ValueError:
        arguments = {}  # The tool then fails, and the model is told so.
    return {"type": "tool_use", "id": call["id"], "name": call["name"], "input": arguments}
