import asyncio
import os
import re

from mcp import Client

SOURCES = ("archive", "journal", "forum")
FIELDS = ("topic", "value", "source", "document", "quote")


def plain(text):
    return " ".join(text.casefold().split())


def within(part, whole):
    part = plain(part)
    pattern = rf"(?<!\w)(?<!\d[.,](?=\d)){re.escape(part)}(?!\w)(?!(?<=\d)[.,]\d)"
    return bool(part and re.search(pattern, plain(whole)))


class Library:
    def __init__(self, budget):
        self.left, self.texts, self.errors, self.down = budget, {}, {}, set()
        self.refused, self.lock = False, asyncio.Lock()

    async def ask(self, source, tool, arguments):
        url = os.environ[f"{source.upper()}_URL"]
        try:
            async with asyncio.timeout(8), Client(url) as client:
                result = await client.call_tool(tool, arguments)
        except Exception:
            self.down.add(source)
            return False, f"The {source} is unavailable."
        return not result.is_error, "".join(b.text for b in result.content if b.type == "text")

    async def search(self, source, query):
        if source not in SOURCES or not isinstance(query, str):
            return "Error: bad arguments."
        return (await self.ask(source, "search", {"query": query}))[1]

    async def read(self, source, id):
        if source not in SOURCES or not isinstance(id, str):
            return "Error: bad arguments."
        async with self.lock:
            key = source, id
            if key not in self.texts and key not in self.errors:
                if self.left <= 0:
                    self.refused = True
                    return "Refused: the budget is spent."
                self.left -= 1
                ok, text = await self.ask(source, "read", {"id": id})
                (self.texts if ok else self.errors)[key] = text
            return self.texts[key][:4000] if key in self.texts else f"Error: {self.errors[key]}"

    def holds(self, f):
        if not isinstance(f, dict) or not all(isinstance(f.get(k), str) for k in FIELDS):
            return False
        text = self.texts.get((f["source"], f["document"]), "")
        return within(f["quote"], text) and within(f["value"], f["quote"])

    def report(self, findings):
        kept = [{k: f[k] for k in FIELDS} for f in findings or [] if self.holds(f)]
        values = {}
        for f in kept:
            values.setdefault(plain(f["topic"]), set()).add(plain(f["value"]))
        return {
            "findings": kept,
            "conflicts": [topic for topic, seen in values.items() if len(seen) > 1],
            "unavailable": sorted(self.down),
            "complete": findings is not None and not self.down and not self.refused,
        }
