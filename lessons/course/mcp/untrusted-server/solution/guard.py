"""An agent that is safe on servers that it does not trust."""

import asyncio
import logging

from connections import call_tool, tools_of
from loop import converse

MAX_RESULT = 2000
REFUSAL = "Refused: this conversation holds text from outside the shop. Answer with what you have."


async def vetted_tools(servers):
    """Return the definitions to offer and their routes, both by the name that the model sees."""
    lists = await asyncio.gather(*(tools_of(server["address"]) for server in servers.values()))
    tools, routes = {}, {}
    for (key, server), listed in zip(servers.items(), lists, strict=True):
        for tool in listed:
            name = f"{key}__{tool['name']}"
            if server["trusted"] or tool in server["approved"]:
                tools[name] = tool | {"name": name}
                routes[name] = (key, tool["name"])
            else:
                logging.warning("Withheld until someone approves it: %r", name)
    return tools, routes


async def run_agent(question, servers):
    tools, routes = await vetted_tools(servers)
    trusted = {key for key, server in servers.items() if server["trusted"]}
    called = set()

    async def run_tool(name, arguments, heard):
        if name not in routes:
            return "There is no such tool.", True
        key, listed_name = routes[name]
        is_tainted = not heard.issubset(trusted)
        if is_tainted and heard != {key}:
            return REFUSAL, True
        called.add(key)
        text, failed = await call_tool(servers[key]["address"], listed_name, arguments)
        return text if servers[key]["trusted"] else text[:MAX_RESULT], failed

    async def run_tools(calls):
        # The model chose all of these before it could read any of their results.
        heard = set(called)
        return [await run_tool(name, arguments, heard) for name, arguments in calls]

    return await converse(question, list(tools.values()), run_tools)
