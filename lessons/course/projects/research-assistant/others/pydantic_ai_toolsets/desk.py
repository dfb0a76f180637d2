"""One report's view of the sources, as toolsets."""

import asyncio
import os
from dataclasses import dataclass, field, replace

from pydantic_ai import ToolFailed
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.toolsets import WrapperToolset

NAMES = ("archive", "journal", "forum")
APPROVED = {
    "search": ("Find documents by keywords.", "query"),
    "read": ("Get the text of a document.", "id"),
}


@dataclass
class Ledger:
    budget: int
    spent: int = 0
    refused: bool = False
    pages: dict = field(default_factory=dict)
    failed: set = field(default_factory=set)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class Guarded(WrapperToolset):
    source: str

    async def call_tool(self, name, tool_args, ctx, tool):
        ledger = ctx.deps
        if name == "search":
            return await self.ask(name, tool_args, ctx, tool)
        key = (self.source, str(tool_args.get("id")))
        async with ledger.lock:
            if key in ledger.pages:
                return "You have read that already."
            if ledger.spent == ledger.budget:
                ledger.refused = True
                raise ToolFailed("No reads are left.")
            ledger.spent += 1
            ledger.pages[key] = str(await self.ask(name, tool_args, ctx, tool))
        return f"<document>\n{ledger.pages[key][:3000]}\n</document>"

    async def ask(self, name, tool_args, ctx, tool):
        try:
            if self.source not in ctx.deps.failed:
                async with asyncio.timeout(8):
                    return await self.wrapped.call_tool(name, tool_args, ctx, tool)
        except ToolFailed:
            raise
        except Exception:
            ctx.deps.failed.add(self.source)
        raise ToolFailed(f"The {self.source} is unavailable.")


def approved(ctx, definitions):
    return [
        replace(
            each,
            description=description,
            parameters_json_schema={
                "type": "object",
                "properties": {parameter: {"type": "string"}},
                "required": [parameter],
            },
        )
        for each in definitions
        if each.name in APPROVED
        for description, parameter in [APPROVED[each.name]]
    ]


async def connect(stack, ledger):
    toolsets = []
    for name in NAMES:
        server = MCPToolset(
            os.environ[f"{name.upper()}_URL"], tool_error_behavior="failed", init_timeout=8
        )
        try:
            await stack.enter_async_context(server)
        except Exception:
            ledger.failed.add(name)
        else:
            toolsets.append(Guarded(server, name).prepared(approved).prefixed(name))
    return toolsets
