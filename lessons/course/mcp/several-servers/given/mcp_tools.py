"""The two translations of the lesson before."""

from mcp import MCPError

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


async def call_tool(client, name, arguments):
    """Return the text for the model, and whether the call failed."""
    try:
        result = await client.call_tool(name, arguments)
    except MCPError as error:
        return f"The call did not complete: {error}", True
    texts = [block.text for block in result.content if block.type == "text"]
    return "\n".join(texts), result.is_error
