"""One connection for the whole run, closed at its end; results as str(); no starter code."""

import sqlite3
import sys
from contextlib import closing

from anthropic import Anthropic


def lookup_order(order_id: int) -> dict:
    cursor = connection.execute("SELECT * FROM orders WHERE id = :id", {"id": order_id})
    return dict(zip([column[0] for column in cursor.description], cursor.fetchone()))


def start_return(order_id: int) -> dict:
    with connection:
        connection.execute(
            "UPDATE orders SET status = ? WHERE status = ? AND id = ?",
            ["returning", "shipped", order_id],
        )
    return lookup_order(order_id)


functions = {function.__name__: function for function in (start_return, lookup_order)}
schema = {"type": "object", "properties": {"order_id": {"type": "integer"}}}
tools = [
    {"name": "start_return", "description": "Inicia una devolución.", "input_schema": schema},
    {"name": "lookup_order", "description": "Busca un pedido.", "input_schema": schema},
]


def run_tools(calls: list, history: list) -> None:
    for call in calls:
        text = str(functions.get(call.name)(call.input["order_id"]))
        result = {"type": "tool_result", "tool_use_id": call.id, "content": text}
        history.append({"role": "user", "content": [result]})


def main() -> int:
    history = [{"role": "user", "content": "I want to return order 4."}]
    while True:
        reply = Anthropic().messages.create(model="any", max_tokens=99, tools=tools, messages=history)
        history.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            print(reply.content[0].text)
            return 0
        run_tools(calls, history)


if __name__ == "__main__":
    with closing(sqlite3.connect("shop.db")) as connection:
        sys.exit(main())
