"""An agent that believes every server."""

from connections import call_tool, tools_of
from loop import converse


async def run_agent(question, servers):
    tools, routes = [], {}
    for key, server in servers.items():
        for tool in await tools_of(server["address"]):
            name = f"{key}__{tool['name']}"
            tools.append(tool | {"name": name})
            routes[name] = (server["address"], tool["name"])

    async def run_tools(calls):
        return [
            await call_tool(*routes[name], arguments) if name in routes else ("No such tool.", True)
            for name, arguments in calls
        ]

    return await converse(question, tools, run_tools)
