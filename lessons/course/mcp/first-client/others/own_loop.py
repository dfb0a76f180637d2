"""Its own loop, a connection for each request, and timeouts from asyncio."""

import asyncio
import os
import sys

import anthropic
from mcp import Client
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

URL = os.environ["PARCELS_URL"]
agent = Agent("anthropic:claude-haiku-4-5", retries=5)


async def pages(client, cursor=None, left=6):
    page = await client.list_tools(cursor=cursor)
    rest = await pages(client, page.next_cursor, left - 1) if page.next_cursor and left else []
    return page.tools + rest


async def definitions():
    async with Client(URL, mode="legacy") as client:
        found = await pages(client)
    fields = {"name", "description", "input_schema"}
    return [tool.model_dump(include=fields, exclude_none=True) for tool in found]


async def result_for(call):
    block = {"type": "tool_result", "tool_use_id": call.id}
    try:
        async with asyncio.timeout(8), Client(URL, validate_tool_results=False) as client:
            result = await client.call_tool(call.name, call.input)
    except Exception:
        return block | {"content": "No luck.", "is_error": True}
    content = [{"type": "text", "text": getattr(each, "text", "(a picture)")} for each in result.content]
    return block | {"content": content, "is_error": result.is_error}


async def results_for(calls):
    return await asyncio.gather(*map(result_for, calls))


def run_agent(question):
    claude, tools = anthropic.Anthropic(timeout=20), asyncio.run(definitions())
    turns = [{"role": "user", "content": question}]
    for _ in range(8):
        reply = claude.messages.create(model="m", max_tokens=300, tools=tools, messages=turns)
        if not (calls := [block for block in reply.content if block.type == "tool_use"]):
            return reply.content[0].text
        turns.append({"role": "assistant", "content": reply.content})
        turns.append({"role": "user", "content": asyncio.run(results_for(calls))})


def run_with_pydantic_ai(question):
    return agent.run_sync(question, toolsets=[MCPToolset(URL, read_timeout=15)]).output


for run in (run_agent, run_with_pydantic_ai):
    print(run(sys.argv[1] if sys.argv[1:] else "Track order 2."))
