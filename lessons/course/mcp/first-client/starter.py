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
    # TODO 2
    return []


async def run_tool(client, name, arguments):
    """Return the text for the model, and whether the call failed."""
    # TODO 3
    return "This is not written yet.", True


async def run_agent(question):
    # TODO 1: connect, and give converse the server's tools and a way to run them.
    return await converse(question, [], None)


async def run_with_pydantic_ai(question):
    # TODO 4: give the agent the server as a toolset.
    agent = Agent(
        "anthropic:claude-haiku-4-5",
        instructions=INSTRUCTIONS,
        model_settings={"timeout": 30},
    )
    result = await agent.run(question, usage_limits=UsageLimits(request_limit=10))
    return result.output


question = sys.argv[1] if len(sys.argv) > 1 else "Where is the parcel for order 4?"
print("By hand:", asyncio.run(run_agent(question)))
print("Pydantic AI:", asyncio.run(run_with_pydantic_ai(question)))
