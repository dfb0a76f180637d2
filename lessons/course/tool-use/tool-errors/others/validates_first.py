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


def start_return(order_id):
    db.execute(
        "UPDATE orders SET status = 'returning' WHERE id = ? AND status = 'shipped'",
        (order_id,),
    )
    db.commit()
    return lookup_order(order_id)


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
        "name": "start_return",
        "description": "Start a return for a shipped order, when the customer asks for one.",
        "input_schema": {
            "type": "object",
            "properties": {"order_id": {"type": "integer"}},
            "required": ["order_id"],
        },
    },
]

functions = {"lookup_order": lookup_order, "start_return": start_return}


def problem_with(block):
    if block.name not in functions:
        return f"Choose one of {sorted(functions)}"
    if set(block.input) != {"order_id"} or type(block.input["order_id"]) is not int:
        return "Send exactly one argument, order_id, as an integer."
    if abs(block.input["order_id"]) >= 2**63:
        return "That number is too large."


def result_for(block):
    result = {"type": "tool_result", "tool_use_id": block.id}
    if problem := problem_with(block):
        return result | {"is_error": True, "content": [{"type": "text", "text": problem}]}
    return result | {"content": str(functions[block.name](block.input["order_id"]))}


def run_tools(response):
    return [result_for(block) for block in response.content if block.type == "tool_use"]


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


question = sys.argv[1] if len(sys.argv) > 1 else "Track my parcels: orders 4 and 5."
print("Answer:", run_agent(question))
db.close()
