"""The desk's two doors: one for customers, and one for staff."""

import sys
from contextlib import suppress

import anthropic
from helpdesk import open_ticket
from shop import Chat, Refused, query
from tools import DEFINITIONS, run_tool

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
            tools=DEFINITIONS,
            messages=messages,
        )
        messages.append({"role": "assistant", "content": response.content})
        results = [run_tool(chat, block) for block in response.content if block.type == "tool_use"]
        if not results:
            chat.messages = messages
            return "".join(block.text for block in response.content)
        messages.append({"role": "user", "content": results})
    return None


def handle(customer_id, chat_id, message):
    chat = chats.setdefault((customer_id, chat_id), Chat(customer_id))
    with suppress(anthropic.APIError):
        if answer := run_agent(chat, message):
            return answer
    try:
        return f"Sorry, I cannot answer that. Your ticket is {open_ticket(chat, message)}."
    except Refused:
        return "Sorry, I cannot answer that now. Please try again later."


def approve_refund(order_id):
    query("UPDATE refunds SET status = 'paid' WHERE order_id = ?", order_id)


if __name__ == "__main__":
    print(handle(1, "my own chat", " ".join(sys.argv[1:]) or "Where is order 4?"))
