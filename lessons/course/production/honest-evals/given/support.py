"""The agent under test."""

import json
import sqlite3
from contextlib import closing

import anthropic

client = anthropic.Anthropic(timeout=30)

SYSTEM = "You are a shop's support agent. Look an order up before you speak of it or refund it."
ORDER = {
    "type": "object",
    "properties": {"order_id": {"type": "integer"}},
    "required": ["order_id"],
}
TOOLS = [
    {"name": "lookup_order", "description": "Look up an order's status.", "input_schema": ORDER},
    {"name": "refund_order", "description": "Refund an order in full.", "input_schema": ORDER},
]


def run_tool(db, name, order_id):
    if type(order_id) is not int or not 0 < order_id < 10**9:
        return {"error": "order_id must be an order's number."}
    row = db.execute(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = 1", (order_id,)
    ).fetchone()
    if row is None:
        return {"error": "There is no such order."}
    status, total = row
    if name == "lookup_order":
        return {"status": status}
    if name != "refund_order" or status != "shipped":
        return {"error": "That cannot be done."}
    db.execute(
        "INSERT INTO refunds (order_id, amount, status) SELECT ?1, ?2, ?3 "
        "WHERE ?1 NOT IN (SELECT order_id FROM refunds)",
        (order_id, total, "paid" if total <= 100 else "waiting"),
    )
    refund = db.execute("SELECT amount, status FROM refunds WHERE order_id = ?", (order_id,))
    return dict(zip(("amount", "status"), refund.fetchone(), strict=True))


def converse(db, question):
    messages, steps = [{"role": "user", "content": question}], []
    for _ in range(10):
        response = client.messages.create(
            model="claude-haiku-4-5", max_tokens=500, system=SYSTEM, tools=TOOLS, messages=messages
        )
        if response.stop_reason != "tool_use":
            answer = "".join(block.text for block in response.content if block.type == "text")
            return {"answer": answer, "steps": steps}
        results = []
        for block in response.content:
            if block.type == "tool_use":
                order_id = block.input.get("order_id")
                steps.append({"tool": block.name, "order_id": order_id})
                text = json.dumps(run_tool(db, block.name, order_id))
                results.append({"type": "tool_result", "tool_use_id": block.id, "content": text})
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": results})
    return {"answer": "Sorry, I could not finish that.", "steps": steps}


def agent(question):
    """One run, on its own copy of the shop, so that no run finds another's refund."""
    with closing(sqlite3.connect("shop.db")) as shop, closing(sqlite3.connect(":memory:")) as copy:
        shop.backup(copy)
        return converse(copy, question)
