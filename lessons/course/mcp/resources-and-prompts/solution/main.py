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
    parts = [INSTRUCTIONS]
    for uri in ["shop://policy", f"shop://orders/{order_id}"]:
        resource = await client.read_resource(uri)
        parts.append(f'<resource uri="{uri}">\n{resource.contents[0].text}\n</resource>')
    return "\n\n".join(parts)


async def opening_messages(client, message, order_id):
    """The prompt that the user picked, or else their own words."""
    if message.split()[:1] != ["/return"]:
        return [{"role": "user", "content": message}]
    reason = message.partition("/return")[2].strip()
    arguments = {"order_id": str(order_id), "reason": reason}
    prompt = await client.get_prompt("return_request", arguments)
    return [{"role": each.role, "content": each.content.text} for each in prompt.messages]


async def answer(message, order_id):
    async with Client(server, read_timeout_seconds=10) as client:
        try:
            system = await system_prompt(client, order_id)
        except MCPError:
            return UNAVAILABLE
        messages = await opening_messages(client, message, order_id)
    async with anthropic.AsyncAnthropic(timeout=30) as claude:
        response = await claude.messages.create(
            model="claude-haiku-4-5", max_tokens=500, system=system, messages=messages
        )
    return "".join(block.text for block in response.content if block.type == "text")


message = sys.argv[1] if len(sys.argv) > 1 else "/return They pinch my ears."
print("Answer:", asyncio.run(answer(message, order_id=4)))
