# expect: only 3 of the 4 earlier results
import json
import sqlite3
import sys

import anthropic

client = anthropic.Anthropic()
db = sqlite3.connect("shop.db")
db.row_factory = sqlite3.Row


def lookup_order(order_id):
    row = db.execute("SELECT id, ordered, status FROM orders WHERE id = ?", (order_id,)).fetchone()
    if row is None:
        return {"error": f"There is no order {order_id}."}
    return dict(row)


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
]


def run_tools(response):
    results = []
    for block in response.content:
        if block.type == "tool_use":
            result = lookup_order(**block.input)
            print("Tool:", block.name, block.input, "->", result)
            results.append(
                {"type": "tool_result", "tool_use_id": block.id, "content": json.dumps(result)}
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
            messages=messages[:1] + messages[1:][-6:],
        )
        if response.stop_reason != "tool_use":
            return response.content[0].text
        messages.append({"role": "assistant", "content": response.content})
        messages.append({"role": "user", "content": run_tools(response)})
    return "Sorry, I could not finish that."


question = sys.argv[1] if len(sys.argv) > 1 else "Where are orders 4, 5 and 6?"
print("Answer:", run_agent(question))
