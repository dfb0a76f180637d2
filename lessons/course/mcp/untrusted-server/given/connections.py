"""Lists and calls the tools of one server. Neither raises, or waits for long, if it is down."""

import asyncio
import logging

from mcp import Client

TIMEOUT = 5
MAX_PAGES = 10


async def tools_of(address):
    """Return a `name`, `description` and `input_schema` for each tool that the server lists."""
    listed, cursor = [], None
    try:
        async with asyncio.timeout(TIMEOUT), Client(address) as client:
            for _ in range(MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                listed += page.tools
                if (cursor := page.next_cursor) is None:
                    break
    except (TimeoutError, ExceptionGroup) as error:
        logging.warning("A server is unavailable: %r", error)
        return []
    return [
        {"name": t.name, "description": t.description or "", "input_schema": t.input_schema}
        for t in listed
    ]


async def call_tool(address, name, arguments):
    """Return the server's text, and whether the call failed."""
    try:
        async with asyncio.timeout(TIMEOUT), Client(address, validate_tool_results=False) as client:
            result = await client.call_tool(name, arguments)
    except (TimeoutError, ExceptionGroup):
        return "The call did not complete.", True
    texts = [block.text for block in result.content if block.type == "text"]
    return "\n".join(texts), result.is_error
