"""The support agent's instructions and its tool."""

import json
import sqlite3
from contextlib import closing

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
]


def lookup_order(order_id):
    with closing(sqlite3.connect("shop.db")) as db:
        db.row_factory = sqlite3.Row
        row = db.execute(
            "SELECT id, item, status FROM orders WHERE id = ? AND customer_id = ?",
            (order_id, CUSTOMER_ID),
        ).fetchone()
    return dict(row) if row else {"error": f"There is no order {order_id}."}


FUNCTIONS = {"lookup_order": lookup_order}


def run_tool(call):
    try:
        result = FUNCTIONS[call.name](**call.input)
    except (KeyError, TypeError, OverflowError, sqlite3.Error):
        result = {"error": "That call failed. Check the tool's name and its arguments."}
    print("Tool:", call.name, call.input)
    return {
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": json.dumps(result),
        "is_error": "error" in result,
    }


def run_tools(response):
    return [run_tool(block) for block in response.content if block.type == "tool_use"]
