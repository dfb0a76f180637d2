import sqlite3
import sys

import anthropic

shop = sqlite3.connect("shop.db")
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "integer"}}}
TOOL = {"name": "lookup_order", "description": "Find an order.", "input_schema": SCHEMA}


def lookup_order(order_id):
    query = "SELECT id, ordered, status FROM orders WHERE id = :id"
    for id, ordered, status in shop.execute(query, {"id": order_id}):
        return {"id": id, "ordered": ordered, "status": status}
    return {"error": "not found"}


if __name__ == "__main__":
    create = anthropic.Anthropic().messages.create
    turns = [{"role": "user", "content": (sys.argv[1:] or ["Where is order 4?"])[0]}]
    settings = {"model": "claude-haiku-4-5", "max_tokens": 300, "tools": [TOOL]}
    reply = create(messages=turns, **settings)
    results = [
        {"type": "tool_result", "tool_use_id": b.id, "content": str(lookup_order(**b.input))}
        for b in reply.content
        if b.type == "tool_use"
    ]
    if results:
        turns += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
        reply = create(messages=turns, **settings)
    print(reply.content[0].text)
    shop.close()
