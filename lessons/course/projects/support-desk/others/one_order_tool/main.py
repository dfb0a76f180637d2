"""A desk on OpenAI's Responses API, with one tool for all that can be done to an order."""

import json

import openai
from desk import TOOLS, Desk, db

client = openai.OpenAI(timeout=15, max_retries=1)
desks = {}


def handle(customer_id, chat_id, message):
    desk = desks.setdefault(f"{customer_id}/{chat_id}", Desk(customer_id))
    new, previous = f"Customer {customer_id} says: {message}", desk.last_response
    try:
        for _ in range(12):
            response = client.responses.create(
                model="gpt-5.4-mini",
                instructions="You work at a shop's support desk.",
                tools=TOOLS,
                input=new,
                previous_response_id=previous,
                parallel_tool_calls=False,
            )
            previous = response.id
            calls = [item for item in response.output if item.type == "function_call"]
            if not calls:
                desk.last_response = previous
                return f"{response.output_text}\n\nThe support desk"
            new = [
                {"type": "function_call_output", "call_id": c.call_id, "output": run(desk, c)}
                for c in calls
            ]
    except openai.OpenAIError:
        pass
    return f"I am stuck. {desk.get_help({'details': message})}"


def run(desk, call):
    if call.name not in [tool["name"] for tool in TOOLS]:
        return "Unknown tool."
    try:
        return str(getattr(desk, call.name)(**json.loads(call.arguments)))
    except (TypeError, ValueError, KeyError, OverflowError):
        return "Bad arguments."


def approve_refund(order_id):
    db.execute("UPDATE refunds SET status = 'paid' WHERE order_id = ?", [order_id])


if __name__ == "__main__":
    for said in ("Where is order 1?", "Refund it.", "What are your opening hours?"):
        print(handle(1, "a", said))
