import asyncio

from mcp import Client

from server import server


async def main():
    async with Client(server) as client:
        print((await client.call_tool("list_orders")).content[0].text)


asyncio.run(main())
