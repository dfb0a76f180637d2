"""The support agent's model, its tools, and its connections."""

import json
import os
import sqlite3

import anthropic
import httpx2

CUSTOMER_ID = 1  # A real shop takes this from its login.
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
    {
        "name": "refund_order",
        "description": "Refund some or all of a shipped order. The amount is in whole dollars.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}, "amount": {"type": "integer"}},
            "required": ["order_id", "amount"],
        },
    },
]

client = anthropic.Anthropic(timeout=20)
payments = httpx2.Client(base_url=os.environ["PAYMENTS_URL"], timeout=10)
db = sqlite3.connect("shop.db")
db.row_factory = sqlite3.Row


def ask_model(messages):
    """The model's next turn, as a message of plain data that `json.dumps` can write."""
    response = client.messages.create(
        model="claude-haiku-4-5", max_tokens=500, system=SYSTEM, tools=TOOLS, messages=messages
    )
    fields = {"type", "text", "id", "name", "input"}
    blocks = [block.model_dump(include=fields) for block in response.content]
    return {"role": "assistant", "content": blocks}


def calls_in(message):
    return [block for block in message["content"] if block["type"] == "tool_use"]


def words_in(message):
    return "".join(block["text"] for block in message["content"] if block["type"] == "text")


def run_tool(call, pay):
    """The `tool_result` block for a call. A refund is left to `pay(order_id, amount, call_id)`."""
    print("Tool:", call["name"], call["input"])
    result = json.dumps(result_of(call, pay))
    return {"type": "tool_result", "tool_use_id": call["id"], "content": result}


def result_of(call, pay):
    order_id, amount = call["input"].get("order_id"), call["input"].get("amount")
    order = db.execute(
        "SELECT id, item, status FROM orders WHERE id = ? AND customer_id = ?",
        (str(order_id), CUSTOMER_ID),
    ).fetchone()
    if order is None:
        return {"error": f"There is no order {order_id}."}
    if call["name"] == "lookup_order":
        return dict(order)
    if call["name"] != "refund_order":
        return {"error": "There is no such tool."}
    if order["status"] != "shipped":
        return {"error": "Only a shipped order can be refunded."}
    return pay(order["id"], amount, call["id"])
