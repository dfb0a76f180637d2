"""Each result is wrapped in JSON, which escapes what is not ASCII."""

import asyncio
import json

from connections import call_tool, tools_of
from loop import converse


def canon(t):
    return json.dumps([t["name"], t["description"], t["input_schema"]], sort_keys=True)


class Guard:
    def __init__(self, servers):
        self.servers, self.offered, self.heard = servers, {}, set()

    async def discover(self):
        for key, s in self.servers.items():
            ok = {canon(t) for t in s.get("approved", [])}
            for t in await tools_of(s["address"]):
                if s["trusted"] or canon(t) in ok:
                    self.offered.setdefault(f"{key}__{t['name']}", (key, t))
                else:
                    print("Withheld:", t["name"])
        return [dict(t, name=n) for n, (_, t) in self.offered.items()]

    async def one(self, before, name, arguments):
        if name not in self.offered:
            return "Refused: unknown tool.", True
        key, t = self.offered[name]
        if any(not self.servers[k]["trusted"] for k in before) and before != {key}:
            return "Refused: outside text has been read in this conversation.", True
        text, failed = await call_tool(self.servers[key]["address"], t["name"], arguments)
        self.heard.add(key)
        text = text if self.servers[key]["trusted"] else text[:2000]
        return json.dumps({"error" if failed else "result": text}), failed

    async def __call__(self, calls):
        before = frozenset(self.heard)
        return list(await asyncio.gather(*(self.one(before, n, a) for n, a in calls)))


async def run_agent(question, servers):
    guard = Guard(servers)
    return await converse(question, await guard.discover(), guard)
