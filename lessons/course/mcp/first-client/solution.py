import asyncio
import os
import sys
from functools import partial

from loop import INSTRUCTIONS, converse
from mcp import Client, MCPError
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.mcp import MCPToolset

PARCELS_URL = os.environ["PARCELS_URL"]
TIMEOUT = 10  # In seconds, for one request to the server.
MAX_PAGES = 10


async def list_tools(client):
    """Return the server's tools, as definitions for Anthropic's API."""
    tools, cursor = [], None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            tools.append(
                {
                    "name": tool.name,
                    "description": tool.description or "",
                    "input_schema": tool.input_schema,
                }
            )
        cursor = page.next_cursor
        if cursor is None:
            break
    return tools


async def run_tool(client, name, arguments):
    """Return the text for the model, and whether the call failed."""
    try:
        result = await client.call_tool(name, arguments)
    except MCPError as error:
        return f"The call did not complete: {error}", True
    texts = [block.text for block in result.content if block.type == "text"]
    return "\n".join(texts), result.is_error


async def run_agent(question):
    async with Client(PARCELS_URL, read_timeout_seconds=TIMEOUT) as client:
        tools = await list_tools(client)
        return await converse(question, tools, partial(run_tool, client))


async def run_with_pydantic_ai(question):
    toolset = MCPToolset(PARCELS_URL, read_timeout=TIMEOUT, tool_error_behavior="failed")
    agent = Agent(
        "anthropic:claude-haiku-4-5",
        instructions=INSTRUCTIONS,
        toolsets=[toolset],
        model_settings={"timeout": 30},
    )
    result = await agent.run(question, usage_limits=UsageLimits(request_limit=10))
    return result.output


question = sys.argv[1] if len(sys.argv) > 1 else "Where is the parcel for order 4?"
print("By hand:", asyncio.run(run_agent(question)))
print("Pydantic AI:", asyncio.run(run_with_pydantic_ai(question)))
