"""The three sources, and what one report has had from them."""

import asyncio
import os

from mcp import Client

TIMEOUT = 10
MAX_CHARS = 4000


class Refused(Exception):
    """Its text is for the model."""


class Sources:
    def __init__(self, budget):
        self.reads_left = budget
        self.ran_out = False
        self.texts = {}
        self.unavailable = set()

    async def call(self, source, tool, arguments):
        address = os.environ[f"{source.upper()}_URL"]
        try:
            async with (
                asyncio.timeout(TIMEOUT),
                Client(address, validate_tool_results=False) as mcp,
            ):
                result = await mcp.call_tool(tool, arguments)
        except (TimeoutError, ExceptionGroup) as error:
            self.unavailable.add(source)
            raise Refused(f"The {source} is unavailable.") from error
        text = "\n".join(block.text for block in result.content if block.type == "text")[:MAX_CHARS]
        if result.is_error:
            raise Refused(text)
        return text

    async def search(self, source, query):
        return await self.call(source, "search", {"query": query})

    async def read(self, source, id):
        if (source, id) not in self.texts:
            if self.reads_left <= 0:
                self.ran_out = True
                raise Refused("The budget is spent. Report what you have.")
            self.reads_left -= 1
            self.texts[source, id] = await self.call(source, "read", {"id": id})
        return self.texts[source, id]
