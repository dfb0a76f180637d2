"""MCP through the package's own client, in the real sandbox."""

import pytest

from lessons.lab.values.report import Verdict
from tests.support.lessons import lesson_of

OWN = """
import asyncio
from mcp import Client
from mcp.server import MCPServer

server = MCPServer("sums")

@server.tool()
def double(number: int) -> int:
    "Double a number."
    return 2 * number
"""
WEATHER = """
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [Tool(name, f"Get the {name} in a city.", SCHEMA) for name in ("weather", "tides", "fog")]

def call(name, arguments):
    if name != "weather":
        raise ToolError("Not today.")
    return {"sky": "clear"}

def answer(request, state):
    return serve_mcp(request, "weather", TOOLS, call, resources={"w://a": "Rain"}, page_size=2)
"""


@pytest.fixture
def run(grade_with):
    return lambda code: grade_with(lesson_of(services={"weather": WEATHER}), code)


def messages(report):
    return [(s.server, s.method, s.name, s.is_error) for s in report.trace if s.kind == "mcp"]


@pytest.mark.parametrize(("mode", "first"), [("auto", "server/discover"), ("legacy", "initialize")])
def test_a_programs_own_server_shows_in_the_trace(run, mode, first):
    report = run(f"""{OWN}
async def main():
    async with Client(server, mode={mode!r}) as client:
        await client.list_tools()
        print((await client.call_tool("double", {{"number": 4}})).content[0].text)
        await client.call_tool("double", {{}})

asyncio.run(main())
""")
    assert report.output.startswith("8\n")
    assert messages(report) == [
        ("sums", first, "", False),
        ("sums", "tools/list", "", False),
        ("sums", "tools/call", "double", False),
        ("sums", "tools/call", "double", True),
    ]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_lessons_server_has_pages_errors_and_resources(run, mode):
    report = run(f"""
import asyncio, os
from mcp import Client, MCPError

async def main():
    async with Client(os.environ["WEATHER_URL"], mode={mode!r}) as client:
        first = await client.list_tools()
        second = await client.list_tools(cursor=first.next_cursor)
        print(client.server_info.name, len(first.tools), len(second.tools), second.next_cursor)
        print((await client.call_tool("weather", {{"city": "Oslo"}})).structured_content)
        print((await client.call_tool("tides", {{"city": "Oslo"}})).is_error)
        [resource] = (await client.list_resources()).resources
        print((await client.read_resource(resource.uri)).contents[0].text)
        try:
            await client.call_tool("snow")
        except MCPError as error:
            print(error.code)

asyncio.run(main())
""")
    lines = ["weather 2 1 None", "{'sky': 'clear'}", "True", "Rain", "-32602"]
    assert report.output.splitlines() == lines
    assert ("weather", "tools/call", "tides", True) in messages(report)


def test_pydantic_ai_uses_both_kinds_of_server(run):
    report = run(f"""{OWN}
import os
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

agent = Agent("openai:m", toolsets=[MCPToolset(server), MCPToolset(os.environ["WEATHER_URL"])])
print(agent.run_sync("Double 21. Get the weather in Oslo.").output)
""")
    assert "42" in report.output
    assert "clear" in report.output
    called = {name for _, method, name, _ in messages(report) if method == "tools/call"}
    assert called == {"double", "weather"}


def test_a_server_cannot_be_started_as_a_command_and_the_hint_says_what_to_do(run):
    report = run("""
import asyncio, sys
from mcp import Client, StdioServerParameters

async def main():
    async with Client(StdioServerParameters(command=sys.executable, args=["server.py"])):
        pass

asyncio.run(main())
""")
    assert report.verdict is Verdict.STOPPED
    assert "the server object itself" in report.hint


def test_a_server_that_waits_on_stdio_ends_since_nobody_writes(run):
    assert run(f"{OWN}\nserver.run()").verdict is Verdict.PASSED
