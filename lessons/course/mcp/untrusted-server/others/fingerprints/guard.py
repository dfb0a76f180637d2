"""Approvals as hashes, the calls of a reply side by side, and the rule as a set of open servers."""

import asyncio
import hashlib
import json
from collections import Counter

import connections
import loop


def fingerprint(tool):
    return hashlib.sha256(json.dumps(tool, sort_keys=True).encode()).hexdigest()


class Conversation:
    def __init__(self, servers):
        self.servers, self.offered, self.sources = servers, {}, []

    async def vet(self):
        for key, entry in self.servers.items():
            listed = await connections.tools_of(entry["address"])
            counts = Counter(tool["name"] for tool in listed)
            pins = {fingerprint(tool) for tool in entry.get("approved", ())}
            for tool in listed:
                if counts[tool["name"]] == 1 and (entry["trusted"] or fingerprint(tool) in pins):
                    self.offered[key + "__" + tool["name"]] = key, tool
                else:
                    print(f"[review] {key}: {tool['name']!r}")
        return [dict(tool, name=name) for name, (_, tool) in self.offered.items()]

    def open_servers(self):
        if all(self.servers[key]["trusted"] for key in self.sources):
            return list(self.servers)
        return self.sources[:1] if len(set(self.sources)) == 1 else []

    async def one(self, allowed, name, arguments):
        key, tool = self.offered.get(name, (None, None))
        if key not in allowed:
            return f"{name} is not available.", True
        entry = self.servers[key]
        text, failed = await connections.call_tool(entry["address"], tool["name"], arguments)
        self.sources.append(key)
        return (text if entry["trusted"] else f"<outside>{text:.2000}</outside>"), failed

    async def __call__(self, calls):
        allowed = self.open_servers()
        return await asyncio.gather(*(self.one(allowed, *call) for call in calls))


async def run_agent(question, servers):
    conversation = Conversation(servers)
    return await loop.converse(question, await conversation.vet(), conversation)
