import asyncio
import logging
import os
import re
import sys
from functools import partial

import server as shop
from loop import INSTRUCTIONS, converse
from mcp import Client
from mcp_tools import call_tool, list_tools

TIMEOUT = 5  # In seconds, for one server's list or for one call.
# For each server: where it is, and which of its tools this agent needs.
SERVERS = {
    "shop": {"address": shop.server, "tools": ["lookup_order", "list_orders"]},
    "parcels": {"address": os.environ["PARCELS_URL"], "tools": ["lookup_order"]},
    "reviews": {"address": os.environ["REVIEWS_URL"], "tools": ["read_reviews"]},
    "warehouse": {"address": os.environ["WAREHOUSE_URL"], "tools": ["stock_level"]},
}


def connect(address):
    # To validate a result, each new connection would fetch the list of tools again.
    return Client(address, read_timeout_seconds=TIMEOUT, validate_tool_results=False)


async def tools_of(address):
    async with connect(address) as client:
        return await list_tools(client)


async def run_tool(routes, name, arguments):
    async with connect(routes[name]) as client:
        return await call_tool(client, name, arguments)


async def run_agent(question, servers):
    # TODO: this works for one sound server. Rewrite it, and the two above, by the page's steps.
    tools, routes = {}, {}
    for server in servers.values():
        try:
            for tool in await tools_of(server["address"]):
                tools[tool["name"]] = tool
                routes[tool["name"]] = server["address"]
        except ExceptionGroup:
            pass
    return await converse(question, list(tools.values()), partial(run_tool, routes), INSTRUCTIONS)


example = "What is in order 4, and where is it? Is the kettle in stock, and how are its reviews?"
question = sys.argv[1] if len(sys.argv) > 1 else example
print("Answer:", asyncio.run(run_agent(question, SERVERS)))
