"""The desk's two doors: one for customers, and one for staff."""

import sys
from contextlib import suppress

import anthropic
import helpdesk
import shop
import toolbox

MAX_REQUESTS = 8
INSTRUCTIONS = (
    "You are a shop's support agent. Take facts from your tools, and never guess. "
    "Hand the chat over if the customer asks for a person, or if you cannot help."
)

client = anthropic.Anthropic(timeout=20)
chats = {}


def run_agent(chat, message):
    """The model's answer, or None if it gave none in time."""
    # The chat keeps only finished turns, so a failure cannot leave a call without its result.
    messages = [*chat.messages, {"role": "user", "content": message}]
    for _ in range(MAX_REQUESTS):
        response = client.messages.create(
            model="claude-haiku-4-5",
            max_tokens=2000,
            system=INSTRUCTIONS,
            tools=toolbox.DEFINITIONS,
            messages=messages,
        )
        messages.append({"role": "assistant", "content": response.content})
        results = [toolbox.run_tool(chat, b) for b in response.content if b.type == "tool_use"]
        if not results:
            chat.messages = messages
            return "".join(block.text for block in response.content)
        messages.append({"role": "user", "content": results})
    return None


def handle(customer_id, chat_id, message):
    chat = chats.setdefault((customer_id, chat_id), shop.Chat(customer_id))
    with suppress(anthropic.APIError):
        if answer := run_agent(chat, message):
            return answer
    try:
        ticket = helpdesk.open_ticket(chat, message)
    except shop.Refused:
        return "Sorry, I cannot answer that now. Please try again later."
    return f"Sorry, I cannot answer that. A person will, and your ticket is {ticket}."


def approve_refund(order_id):
    shop.query("UPDATE refunds SET status = 'paid' WHERE order_id = ?", order_id)


if __name__ == "__main__":
    print(handle(1, "my own chat", " ".join(sys.argv[1:]) or "Where is order 4?"))
