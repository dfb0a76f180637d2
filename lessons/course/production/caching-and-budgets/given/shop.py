"""The shop's handbook and its tool."""

import json
import sqlite3
from pathlib import Path

HANDBOOK = Path("handbook.md").read_text(encoding="utf-8")
db = sqlite3.connect("shop.db")
db.row_factory = sqlite3.Row

TOOLS = [
    {
        "name": "lookup_order",
        "description": "Look up one order by its number. Gives its date and its status.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    }
]


def run_tool(customer_id, name, arguments):
    if name != "lookup_order":
        return {"error": f"There is no tool {name}."}
    try:
        row = db.execute(
            "SELECT id, ordered, status FROM orders WHERE id = ? AND customer_id = ?",
            (arguments.get("order_id"), customer_id),
        ).fetchone()
    except (OverflowError, sqlite3.Error):
        return {"error": "The order could not be looked up."}
    return dict(row) if row else {"error": "There is no such order."}


def run_tools(customer_id, response):
    """A tool_result block for each call in the reply."""
    results = []
    for block in response.content:
        if block.type == "tool_use":
            result = run_tool(customer_id, block.name, block.input)
            results.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": json.dumps(result),
                    "is_error": "error" in result,
                }
            )
    return results
