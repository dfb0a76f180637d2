"""A research assistant: one question in, one report out."""

import asyncio
import json
import sys

import anthropic
from agent import run_agent
from report import write_report
from sources import Sources

DEADLINE = 110


async def research(question, budget):
    sources = Sources(budget)
    try:
        async with asyncio.timeout(DEADLINE), anthropic.AsyncAnthropic(timeout=45) as client:
            findings = await run_agent(client, question, sources)
    except (TimeoutError, anthropic.APIError):
        findings = None
    return write_report(findings, sources)


if __name__ == "__main__":
    question = " ".join(sys.argv[1:]) or "When did the Tarnwick bridge open?"
    print(json.dumps(asyncio.run(research(question, 5)), indent=2))
