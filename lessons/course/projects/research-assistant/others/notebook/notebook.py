"""One search over all sources, references such as `archive/doc-1`, and a finding at a time."""

import asyncio
import json
import os
import re

from mcp import Client

SOURCES = ("archive", "journal", "forum")


def squeezed(text):
    return " ".join(text.casefold().split())


def stands_in(part, whole):
    part, whole = (re.sub(r"(?<=\d)[.,](?=\d)", "_", squeezed(text)) for text in (part, whole))
    return part and re.search(rf"(^|\W){re.escape(part)}($|\W)", whole)


class Notebook:
    def __init__(self, budget):
        self.budget, self.is_short = budget, False
        self.opened, self.down, self.facts = {}, [], []

    async def ask(self, source, tool, **arguments):
        if source in self.down:
            return None
        try:
            async with Client(os.environ[source.upper() + "_URL"], read_timeout_seconds=6) as client:
                return await client.call_tool(tool, arguments)
        except Exception:
            self.down.append(source)
            return None

    async def look_everywhere(self, keywords):
        results = await asyncio.gather(*(self.ask(s, "search", query=keywords) for s in SOURCES))
        lines = []
        for source, result in zip(SOURCES, results):
            if result is None or result.is_error:
                lines.append(f"({source} could not be reached)")
                continue
            for hit in json.loads(result.content[0].text)["documents"]:
                lines.append(f"- {hit['title']} [{source}/{hit['id']}]")
        return "\n".join(lines) or "Nothing."

    async def open_item(self, ref):
        source, _, id = ref.partition("/")
        if source not in SOURCES:
            return "Error: a reference looks like source/id."
        if ref not in self.opened:
            if self.budget < 1:
                self.is_short = True
                return "Error: the budget is spent."
            self.budget -= 1
            result = await self.ask(source, "read", id=id)
            if result is None or result.is_error:
                return "Error: that could not be opened."
            self.opened[ref] = result.content[0].text[:5000]
        return json.dumps({"ref": ref, "body": self.opened[ref]})

    async def jot_down(self, aspect, claim, ref, evidence):
        if not (stands_in(evidence, self.opened.get(ref, "")) and stands_in(claim, evidence)):
            return "Error: that is not what the item says."
        source, _, id = ref.partition("/")
        self.facts.append(dict(topic=aspect, value=claim, source=source, document=id, quote=evidence))
        return "Noted."

    def report(self, is_finished):
        conflicts = {
            squeezed(a["topic"])
            for a in self.facts
            for b in self.facts
            if squeezed(a["topic"]) == squeezed(b["topic"])
            and squeezed(a["value"]) != squeezed(b["value"])
        }
        return {
            "findings": self.facts,
            "conflicts": sorted(conflicts),
            "unavailable": sorted(self.down),
            "complete": is_finished and not self.down and not self.is_short,
            "reads_left": self.budget,
        }
