import asyncio
import json
import os
import sys

from loop import INSTRUCTIONS, converse
from mcp import Client
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

PARCELS_URL = os.environ["PARCELS_URL"]
TIMEOUT = 10  # In seconds, for one request to the server.
MAX_PAGES = 10


async def run_agent(question):
    async with Client(PARCELS_URL) as client:
        listed, cursor = {}, None
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            listed |= {t.name: t for t in page.tools}
            if (cursor := page.next_cursor) is None:
                break
    tools = [
        {"name": t.name, "input_schema": t.input_schema}
        | ({"description": t.description} if t.description else {})
        for t in listed.values()
    ]

    async def call(name, arguments):
        try:
            async with asyncio.timeout(20), Client(PARCELS_URL) as client:
                result = await client.call_tool(name, arguments)
        except Exception:
            return "The call did not complete.", True
        return json.dumps(
            [getattr(b, "text", f"[{b.type} left out]") for b in result.content]
        ), result.is_error

    return await converse(question, tools, call)


async def run_with_pydantic_ai(question):
    toolset = MCPToolset(PARCELS_URL, read_timeout=20, tool_error_behavior="failed")
    agent = Agent("openai:gpt-5-mini", instructions=INSTRUCTIONS)
    async with toolset:
        return (await agent.run(question, toolsets=[toolset])).output


question = sys.argv[1] if len(sys.argv) > 1 else "Where is the parcel for order 4?"
print("By hand:", asyncio.run(run_agent(question)))
print("Pydantic AI:", asyncio.run(run_with_pydantic_ai(question)))
