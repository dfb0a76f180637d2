"""The support agent, with no tracing."""

import json
import os
import sqlite3
from contextlib import closing

import httpx2
import openai

MODEL = "gpt-5.4-mini"
CUSTOMER_ID = 1  # A real shop takes this from its login.
SYSTEM = "You are a shop's support agent. Use your tools, and never guess."

client = openai.OpenAI(timeout=20)
web = httpx2.Client(timeout=10)


def lookup_order(order_id):
    """Look up one order by its number. Gives its item and its status."""
    with closing(sqlite3.connect("shop.db")) as db:
        db.row_factory = sqlite3.Row
        row = db.execute(
            "SELECT email, item, status FROM orders JOIN customers ON customers.id = customer_id "
            "WHERE orders.id = ? AND customer_id = ?",
            (order_id, CUSTOMER_ID),
        ).fetchone()
    if row is None:
        raise LookupError(f"Customer {CUSTOMER_ID} has no order {order_id}.")
    return dict(row)


def track_parcel(order_id):
    """Ask the carrier where an order's parcel is."""
    query = {"order": order_id, "email": lookup_order(order_id)["email"]}
    response = web.get(f"{os.environ['CARRIER_URL']}/parcels", params=query)
    return response.raise_for_status().json()


FUNCTIONS = {"lookup_order": lookup_order, "track_parcel": track_parcel}
ONE_ORDER = {
    "type": "object",
    "properties": {"order_id": {"type": "integer"}},
    "required": ["order_id"],
}
TOOLS = [
    {
        "type": "function",
        "function": {"name": name, "description": function.__doc__, "parameters": ONE_ORDER},
    }
    for name, function in FUNCTIONS.items()
]


def ask_model(messages):
    """One request. Returns the response, or raises an `openai.APIError`."""
    return client.chat.completions.create(
        model=MODEL, max_completion_tokens=500, tools=TOOLS, messages=messages
    )


def run_tool(call):
    """One of the model's calls. Returns the tool's result, or raises what the tool raised."""
    return FUNCTIONS[call.function.name](**json.loads(call.function.arguments))


def converse(question, ask_model, run_tool):
    """The loop. It makes each request and each call through the functions that it is given."""
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]
    for _ in range(10):
        reply = ask_model(messages).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            try:
                result = run_tool(call)
            except (LookupError, TypeError, ValueError, OverflowError, httpx2.HTTPError):
                result = {"error": "That call failed."}
            except sqlite3.Error:
                result = {"error": "The shop could not look that up."}
            content = json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return "Sorry, I could not finish that."
