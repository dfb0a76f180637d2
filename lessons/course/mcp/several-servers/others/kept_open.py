"""A task for each server holds its connection open until the conversation ends."""

import asyncio
import os
import string
import sys

from mcp import Client

import loop
import mcp_tools
from server import server

SERVERS = {
    "shop": {"address": server, "tools": ["lookup_order"]},
    "parcels": {"address": os.environ["PARCELS_URL"], "tools": ["lookup_order"]},
    "reviews": {"address": os.environ["REVIEWS_URL"], "tools": ["read_reviews"]},
}
ALLOWED = string.ascii_letters + string.digits + "_-"


class Connection:
    def __init__(self, key, entry):
        self.key, self.entry, self.tools = key, entry, None
        self.task = asyncio.create_task(self.hold())

    async def hold(self):
        async with Client(self.entry["address"], keep_open_on_network_error=True) as self.client:
            listed = await mcp_tools.list_tools(self.client)
            self.tools = {self.label(t["name"]): t for t in listed if t["name"] in self.entry["tools"]}
            await asyncio.Event().wait()

    def label(self, name):
        return "".join(c if c in ALLOWED else "_" for c in self.key + "__" + name)


async def run_agent(question, servers):
    connections = [Connection(*each) for each in servers.items()]
    for _ in range(10):
        if all(c.tools is not None or c.task.done() for c in connections):
            break
        await asyncio.sleep(0.5)
    up = [c for c in connections if c.tools is not None]

    async def run(name, arguments):
        for c in up:
            if name in c.tools:
                try:
                    return await asyncio.wait_for(mcp_tools.call_tool(c.client, c.tools[name]["name"], arguments), 5)
                except Exception:
                    return f"{c.key} did not answer.", True
        return "Unknown tool.", True

    notes = [f"{c.key} is offline." for c in connections if c not in up]
    tools = [{**tool, "name": name} for c in up for name, tool in c.tools.items()]
    try:
        return await loop.converse(question, tools, run, "\n".join([*notes, loop.INSTRUCTIONS]))
    finally:
        for c in connections:
            c.task.cancel()
        await asyncio.gather(*(c.task for c in connections), return_exceptions=True)


print(asyncio.run(run_agent(sys.argv[1] if sys.argv[1:] else "Where is order 4?", SERVERS)))
