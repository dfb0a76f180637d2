"""The shop's tool, and two ways to read messages."""

import json
import sqlite3

CUSTOMER_ID = 1
db = sqlite3.connect("shop.db")
db.row_factory = sqlite3.Row

TOOLS = [
    {
        "name": "track_parcel",
        "description": "Find where an order is. Gives every scan of its parcel, oldest first.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    }
]


def track_parcel(order_id):
    scans = db.execute(
        "SELECT time, place, event FROM scans JOIN orders ON orders.id = order_id "
        "WHERE order_id = ? AND customer_id = ? ORDER BY time",
        (order_id, CUSTOMER_ID),
    ).fetchall()
    if not scans:
        return {"error": f"There is no parcel for order {order_id}."}
    return {"order_id": order_id, "scans": [dict(scan) for scan in scans]}


def run_tool(name, arguments):
    if name != "track_parcel":
        return {"error": f"There is no tool {name}."}
    try:
        return track_parcel(**arguments)
    except (TypeError, OverflowError, sqlite3.Error):
        return {"error": "track_parcel takes one order_id, a whole number."}


def run_tools(response):
    """A tool_result block for each call in the reply."""
    results = []
    for block in response.content:
        if block.type == "tool_use":
            result = run_tool(block.name, block.input)
            results.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": json.dumps(result),
                    "is_error": "error" in result,
                }
            )
    return results


def text_of(response):
    return "".join(block.text for block in response.content if block.type == "text")


def transcript(messages):
    """Messages as one text, with their tool calls and results."""
    lines = []
    for message in messages:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "text":
                lines.append(f"{message['role']}: {block['text']}")
            elif block["type"] == "tool_use":
                lines.append(f"call: {block['name']} {json.dumps(block['input'])}")
            elif block["type"] == "tool_result":
                lines.append(f"result: {block['content']}")
    return "\n".join(lines)
