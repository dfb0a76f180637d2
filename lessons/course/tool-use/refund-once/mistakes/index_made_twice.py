# expect: already exists
import json
import sqlite3
import sys

import anthropic

client = anthropic.Anthropic()
db = sqlite3.connect("shop.db")
db.row_factory = sqlite3.Row
db.execute("CREATE UNIQUE INDEX one_refund_per_order ON refunds (order_id)")

# Who is signed in. A real shop takes this from its login.
CUSTOMER_ID = int(sys.argv[2]) if len(sys.argv) > 2 else 1
APPROVAL_LIMIT = 100


def lookup_order(order_id):
    row = db.execute(
        "SELECT id, ordered, status FROM orders WHERE id = ? AND customer_id = ?",
        (order_id, CUSTOMER_ID),
    ).fetchone()
    if row is None:
        return {"error": f"There is no order {order_id}."}
    return dict(row)


def refund_order(order_id):
    order = db.execute(
        "SELECT id, total FROM orders WHERE id = ? AND customer_id = ? AND status = 'shipped'",
        (order_id, CUSTOMER_ID),
    ).fetchone()
    if order is None:
        return {"error": f"There is no shipped order {order_id}."}
    status = "waiting" if order["total"] > APPROVAL_LIMIT else "paid"
    db.execute(
        "INSERT INTO refunds (order_id, amount, status) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        (order["id"], order["total"], status),
    )
    db.commit()
    refund = db.execute(
        "SELECT order_id, amount, status FROM refunds WHERE order_id = ?", (order["id"],)
    ).fetchone()
    return dict(refund)


def approve_refund(order_id):
    """For the shop's staff. The model must never be able to reach this."""
    db.execute(
        "UPDATE refunds SET status = 'paid' WHERE order_id = ? AND status = 'waiting'",
        (order_id,),
    )
    db.commit()


tools = [
    {
        "name": "lookup_order",
        "description": (
            "Look up one order by its number. Gives the date it was placed and its status."
        ),
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    },
    {
        "name": "refund_order",
        "description": "Refund a shipped order in full, when the customer asks for a refund.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    },
]

functions = {"lookup_order": lookup_order, "refund_order": refund_order}


def run_tool(name, arguments):
    """Return the text for the model, and whether the call failed."""
    if name not in functions:
        return f"There is no tool {name}. The tools are: {', '.join(functions)}.", True
    try:
        return json.dumps(functions[name](**arguments)), False
    except (TypeError, OverflowError, sqlite3.Error) as error:
        return f"{name} failed: {error}", True


def run_tools(response):
    results = []
    for block in response.content:
        if block.type == "tool_use":
            text, failed = run_tool(block.name, block.input)
            print("Tool:", block.name, block.input, "->", text)
            results.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": text,
                    "is_error": failed,
                }
            )
    return results


def run_agent(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(10):
        response = client.messages.create(
            model="claude-haiku-4-5",
            max_tokens=500,
            system="You are a shop's support agent. Use your tools, and never guess.",
            tools=tools,
            messages=messages,
        )
        if response.stop_reason != "tool_use":
            return response.content[0].text
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": run_tools(response)})
    return "Sorry, I could not finish that."


question = sys.argv[1] if len(sys.argv) > 1 else "My kettle leaks. Please refund order 1."
print("Answer:", run_agent(question))
