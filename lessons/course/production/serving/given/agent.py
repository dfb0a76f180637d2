"""The support agent. It knows nothing of HTTP."""

import json
import sqlite3
from contextlib import closing

import anthropic

SYSTEM = "You are a shop's support agent. Use your tools, and never guess."
TOOLS = [
    {
        "name": "lookup_order",
        "description": "Look up one order by its number. Gives its item and its status.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    },
]

client = anthropic.AsyncAnthropic(timeout=20)


def run_tool(customer_id, call):
    with closing(sqlite3.connect("shop.db")) as db:
        db.row_factory = sqlite3.Row
        row = db.execute(
            "SELECT id, item, status FROM orders WHERE id = ? AND customer_id = ?",
            (str(call.input.get("order_id")), customer_id),
        ).fetchone()
    result = dict(row) if row else {"error": "There is no such order."}
    return {"type": "tool_result", "tool_use_id": call.id, "content": json.dumps(result)}


async def stream_reply(customer_id, messages):
    """Yields the pieces of the reply to the last of `messages`, and adds its turns to that list.

    It raises an `anthropic.APIError` if the provider fails. Cancelled, it closes its request.
    """
    for _ in range(5):
        async with client.messages.stream(
            model="claude-haiku-4-5", max_tokens=500, system=SYSTEM, tools=TOOLS, messages=messages
        ) as stream:
            async for piece in stream.text_stream:
                yield piece
            reply = await stream.get_final_message()
        fields = {"type", "text", "id", "name", "input"}
        blocks = [block.model_dump(include=fields) for block in reply.content]
        messages.append({"role": "assistant", "content": blocks})
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return
        messages.append({"role": "user", "content": [run_tool(customer_id, c) for c in calls]})
    yield "Sorry, I could not finish that."
