"""The MCP track's servers, downloaded and started as a desktop client starts them."""

import asyncio
import io
import json
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest
from mcp import Client, MCPError, StdioServerParameters

from lessons.catalog import loading
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.catalog.models import Lesson
from lessons.runs import drafts


@pytest.fixture
def download(client, learner, tmp_path):
    [track] = [each for each in read_course(BUNDLED_COURSE) if each.slug == "mcp"]
    loading.load([track], bundled=True)

    def solution_of(slug):
        drafts.save(learner, Lesson.objects.get(slug=slug), track.lessons[slug].solution, 0)
        response = client.get(f"/lessons/{slug}/download/")
        zipfile.ZipFile(io.BytesIO(response.content)).extractall(tmp_path)
        return tmp_path / slug

    return solution_of


def talk_to(folder, conversation, mode="auto", **environment):
    """Starts `server.py` over stdio from another folder, which it must leave empty."""
    elsewhere = folder.with_name("elsewhere")
    elsewhere.mkdir()
    command = StdioServerParameters(
        command=sys.executable, args=[str(folder / "server.py")], cwd=elsewhere, env=environment
    )

    async def connected():
        async with Client(command, mode=mode, read_timeout_seconds=120) as client:
            await conversation(client)

    asyncio.run(connected())
    assert list(elsewhere.iterdir()) == []


def statuses(folder):
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        return dict(shop.execute("SELECT id, status FROM orders"))


def test_the_first_server_serves_its_tools_over_stdio(download):
    folder = download("first-server")
    assert "mcp==" in (folder / "requirements.txt").read_text()
    assert "`python server.py` serves it over stdio" in (folder / "README.md").read_text()
    before = statuses(folder)

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {"lookup_order", "list_orders", "start_return"}
        assert tools["start_return"].input_schema["properties"]["order_id"]["type"] == "integer"

        missing = await client.call_tool("lookup_order", {"order_id": 14})
        assert missing.is_error
        assert "list_orders" in missing.content[0].text

        returned = await client.call_tool("start_return", {"order_id": 4})
        assert json.loads(returned.content[0].text)["status"] == "returning"

    talk_to(folder, conversation)
    assert statuses(folder) == before | {4: "returning"}


def test_a_client_of_the_earlier_protocol_signs_in_by_the_pages_variable(download):
    folder = download("first-server")

    async def conversation(client):
        listed = await client.call_tool("list_orders")
        assert [json.loads(block.text)["id"] for block in listed.content] == [2, 3, 7]
        assert (await client.call_tool("start_return", {"order_id": 4})).is_error

    talk_to(folder, conversation, mode="legacy", SHOP_CUSTOMER_ID="2")
    assert statuses(folder)[4] == "shipped"


def test_the_second_server_serves_its_resources_and_its_prompt(download):
    folder = download("resources-and-prompts")

    async def conversation(client):
        policy = await client.read_resource("shop://policy")
        assert policy.contents[0].text == (folder / "policy.md").read_text()
        order = await client.read_resource("shop://orders/4")
        assert json.loads(order.contents[0].text)["item"] == "Headphones"
        with pytest.raises(MCPError, match="There is no order 2"):
            await client.read_resource("shop://orders/2")
        prompt = await client.get_prompt("return_request", {"order_id": "4", "reason": "Too tight"})
        assert "Too tight" in prompt.messages[0].content.text

    talk_to(folder, conversation)
