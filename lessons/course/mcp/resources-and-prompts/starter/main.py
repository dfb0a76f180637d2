"""The chat box on an order's page."""

import asyncio
import sys

import anthropic
from mcp import Client, MCPError
from server import server

INSTRUCTIONS = "You are a shop's support agent. Answer from what you are given, and never guess."
UNAVAILABLE = "Sorry, I cannot open that order."


async def system_prompt(client, order_id):
    """The instructions, and what the application reads for the model."""
    # TODO 3: read the policy and this order from the server, and add their texts.
    return INSTRUCTIONS


async def opening_messages(client, message, order_id):
    """The prompt that the user picked, or else their own words."""
    # TODO 5: if the first word is /return, get the messages of the prompt return_request.
    return [{"role": "user", "content": message}]


async def answer(message, order_id):
    async with Client(server, read_timeout_seconds=10) as client:
        # TODO 6: if a resource cannot be read, return UNAVAILABLE.
        system = await system_prompt(client, order_id)
        messages = await opening_messages(client, message, order_id)
    async with anthropic.AsyncAnthropic(timeout=30) as claude:
        response = await claude.messages.create(
            model="claude-haiku-4-5", max_tokens=500, system=system, messages=messages
        )
    return "".join(block.text for block in response.content if block.type == "text")


message = sys.argv[1] if len(sys.argv) > 1 else "/return They pinch my ears."
print("Answer:", asyncio.run(answer(message, order_id=4)))
