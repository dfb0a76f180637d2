import asyncio
import re
import sys

import openai
from mcp import Client

import server as shop

INSTRUCTIONS = "You are a shop's support agent. Answer from what you are given, and never guess."
UNAVAILABLE = "Sorry, I cannot open that order."


async def fetch(message, order_id):
    async with Client(shop.server, mode="legacy") as client:
        uris = [f"shop://orders/{order_id}", "shop://policy"]
        read = await asyncio.gather(*map(client.read_resource, uris), return_exceptions=True)
        if any(isinstance(each, Exception) for each in read):
            return None
        texts = [content.text for each in read for content in each.contents]
        turns = [("system", "\n".join([*texts, INSTRUCTIONS]))]
        if command := re.fullmatch(r"/return(?:\s+(.*))?", message, re.S):
            arguments = {"order_id": f"{order_id}"} | ({"reason": command[1]} if command[1] else {})
            prompt = await client.get_prompt("return_request", arguments)
            return turns + [(each.role, each.content.text) for each in prompt.messages]
        return turns + [("user", message)]


def answer(message, order_id):
    turns = asyncio.run(fetch(message, order_id))
    if not turns:
        return UNAVAILABLE
    messages = [{"role": role, "content": text} for role, text in turns]
    reply = openai.OpenAI(timeout=20).chat.completions.create(model="gpt-5.4-mini", messages=messages)
    return reply.choices[0].message.content


if __name__ == "__main__":
    print(answer(sys.argv[1] if sys.argv[1:] else "/return Too tight.", 4))
