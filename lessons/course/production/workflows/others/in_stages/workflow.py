"""Async, with a client of its own. All desks draft, then all are reviewed, and so on."""

import asyncio

import anthropic
from desks import NOTES, ROUTER, hand_over, one_agent, reviewer, writer


async def ask(client, system, *texts):
    turns = [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)]
    try:
        response = await client.messages.create(
            model="claude-haiku-4-5", max_tokens=800, system=system, messages=turns
        )
    except anthropic.APIError:
        return None
    return "".join(block.text for block in response.content)


async def run(message):
    async with anthropic.AsyncAnthropic(timeout=20) as client:
        named = (await ask(client, ROUTER, f"<message>{message}</message>") or "").casefold()
        parts = {name.strip(): hand_over(name.strip()) for name in named.split(",")}
        if parts.keys() - NOTES.keys():
            return None
        talks = {desk: [message] for desk in parts}
        for _ in "12":
            texts = await asyncio.gather(*(ask(client, writer(d), *talks[d]) for d in talks))
            drafts = {desk: text for desk, text in zip(talks, texts) if text}
            reviews = await asyncio.gather(
                *(ask(client, reviewer(d), f"Asked: {message}\nDraft: {drafts[d]}") for d in drafts)
            )
            talks = {}
            for (desk, draft), review in zip(drafts.items(), reviews):
                if review and review.split() == ["OK"]:
                    parts[desk] = draft
                elif review:
                    talks[desk] = [message, draft, review]
        return "\n\n".join(parts.values())


def answer(message):
    return asyncio.run(run(message)) or one_agent(message)
