import asyncio
import re
import sys
from contextlib import AsyncExitStack, suppress

from desk import Ledger, connect
from pydantic import BaseModel
from pydantic_ai import Agent, AgentRunError, ModelRetry, RunContext, UsageLimits


class Citation(BaseModel):
    server: str
    doc_id: str
    excerpt: str


class Answer(BaseModel):
    value: str
    citations: list[Citation]


class Topic(BaseModel):
    name: str
    answers: list[Answer]


class Notes(BaseModel):
    summary: str
    topics: list[Topic]


agent = Agent(
    "anthropic:claude-haiku-4-5",
    deps_type=Ledger,
    output_type=Notes,
    instructions="Search every source, read what matters, and cite a sentence for each answer.",
    model_settings={"timeout": 30},
)


def words(text):
    return " ".join(re.findall(r"\w+(?:[.,]\d+)*", text.casefold()))


def sort_out(notes, ledger):
    sound, unsound = [], []
    for topic in notes.topics:
        for answer in topic.answers:
            for cited in answer.citations:
                page = ledger.pages.get((cited.server, cited.doc_id), "")
                value, quote = words(answer.value), words(cited.excerpt)
                holds = value and f" {value} " in f" {quote} " and f" {quote} " in f" {words(page)} "
                (sound if holds else unsound).append(
                    {
                        "topic": topic.name.lower(),
                        "value": answer.value,
                        "source": cited.server,
                        "document": cited.doc_id,
                        "quote": cited.excerpt,
                    }
                )
    return sound, unsound


@agent.output_validator
def send_back_once(ctx: RunContext[Ledger], notes: Notes) -> Notes:
    if (unsound := sort_out(notes, ctx.deps)[1]) and not ctx.retry:
        raise ModelRetry(f"These citations do not hold: {unsound}")
    return notes


async def investigate(question, ledger):
    async with AsyncExitStack() as stack:
        toolsets = await connect(stack, ledger)
        with suppress(AgentRunError, TimeoutError):
            async with asyncio.timeout(90):
                limits = UsageLimits(request_limit=9)
                run = await agent.run(question, deps=ledger, toolsets=toolsets, usage_limits=limits)
                return run.output
    return None


def research(question, budget):
    ledger = Ledger(budget)
    notes = asyncio.run(investigate(question, ledger))
    findings = sort_out(notes, ledger)[0] if notes else []
    pairs = {(each["topic"], words(each["value"])) for each in findings}
    topics = [topic for topic, _ in pairs]
    return {
        "findings": findings,
        "conflicts": sorted({topic for topic in topics if topics.count(topic) > 1}),
        "unavailable": sorted(ledger.failed),
        "complete": bool(notes) and not (ledger.failed or ledger.refused),
    }


if __name__ == "__main__":
    print(research(sys.argv[1] if sys.argv[1:] else "How long is the Tarnwick bridge?", 4))
