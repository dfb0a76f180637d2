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
    async with asyncio.timeout(TIMEOUT), connect(address) as client:
        return await list_tools(client)


async def find_tools(servers):
    """Return the definitions, the route for each name in them, and the servers that are down."""
    asking = [tools_of(server["address"]) for server in servers.values()]
    answers = await asyncio.gather(*asking, return_exceptions=True)
    tools, routes, down = [], {}, []
    for (server_name, server), answer in zip(servers.items(), answers, strict=True):
        if isinstance(answer, Exception):
            logging.warning("%s is unavailable: %r", server_name, answer)
            down.append(server_name)
            continue
        for tool in answer:
            if tool["name"] in server["tools"]:
                name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server_name}__{tool['name']}")
                tools.append(tool | {"name": name})
                routes[name] = (server["address"], tool["name"])
    return tools, routes, down


async def run_tool(routes, name, arguments):
    if name not in routes:
        return f"There is no tool {name}.", True
    address, listed_name = routes[name]
    try:
        async with asyncio.timeout(TIMEOUT), connect(address) as client:
            return await call_tool(client, listed_name, arguments)
    except (TimeoutError, ExceptionGroup):
        return "The call did not complete: its server is not answering.", True


async def run_agent(question, servers):
    tools, routes, down = await find_tools(servers)
    system = INSTRUCTIONS
    if down:
        system += f" These servers are unavailable, so say so if you need one: {', '.join(down)}."
    return await converse(question, tools, partial(run_tool, routes), system)


example = "What is in order 4, and where is it? Is the kettle in stock, and how are its reviews?"
question = sys.argv[1] if len(sys.argv) > 1 else example
print("Answer:", asyncio.run(run_agent(question, SERVERS)))
