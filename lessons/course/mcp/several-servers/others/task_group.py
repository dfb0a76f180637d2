import asyncio
import logging
import os
import sys
from string import ascii_letters, digits

import anyio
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


class Hub:
    def __init__(self, servers):
        self.servers, self.offered, self.missing = servers, {}, set(servers)

    async def meet(self, key):
        entry = self.servers[key]
        try:
            async with Client(entry["address"]) as client:
                listed = {t["name"]: t for t in await list_tools(client)}
        except Exception:
            logging.exception("Lost %s", key)
            return
        self.missing.remove(key)
        for wanted in entry["tools"]:
            if wanted in listed:
                name = "".join(
                    c if c in ascii_letters + digits + "_-" else "_" for c in f"{key}__{wanted}"
                )
                self.offered[name] = (entry["address"], listed[wanted])

    async def __call__(self, name, arguments):
        try:
            address, tool = self.offered[name]
            with anyio.fail_after(TIMEOUT):
                async with Client(address) as client:
                    return await call_tool(client, tool["name"], arguments)
        except Exception as error:
            return f"{name} did not complete ({type(error).__name__}).", True


async def run_agent(question, servers):
    hub = Hub(servers)
    with anyio.move_on_after(TIMEOUT):
        async with anyio.create_task_group() as group:
            for key in servers:
                group.start_soon(hub.meet, key)
    notes = [f"- {key.capitalize()}: cannot be reached at present" for key in sorted(hub.missing)]
    return await converse(
        question,
        [t | {"name": n} for n, (_, t) in hub.offered.items()],
        hub,
        "\n".join([*notes, INSTRUCTIONS]),
    )


example = "What is in order 4, and where is it? Is the kettle in stock, and how are its reviews?"
question = sys.argv[1] if len(sys.argv) > 1 else example
print("Answer:", asyncio.run(run_agent(question, SERVERS)))
