import asyncio
import random
import sys

import anthropic
import shop

SORRY = "Sorry, I cannot answer just now. Please try again in a few minutes."
TEMPORARY = (anthropic.RateLimitError, anthropic.InternalServerError, anthropic.APIConnectionError)


async def with_retries(request, limit):
    for step in (1, 2, 4, 8, None):
        try:
            return await request()
        except TEMPORARY as error:
            if step is None:
                raise
            headers = getattr(getattr(error, "response", None), "headers", {})
            wait = max(float(headers.get("retry-after", 0)), step * (1 - random.random() / 2))
            if asyncio.get_running_loop().time() + wait > limit.when():
                raise
            await asyncio.sleep(wait)


async def run_agent(question):
    history = [{"role": "user", "content": question}]
    try:
        async with anthropic.AsyncAnthropic(timeout=10, max_retries=0) as client:
            async with asyncio.timeout(30) as limit:
                for _ in range(8):
                    reply = await with_retries(
                        lambda: client.messages.create(
                            model="claude-haiku-4-5",
                            max_tokens=400,
                            system=shop.SYSTEM,
                            tools=shop.TOOLS,
                            messages=history,
                        ),
                        limit,
                    )
                    results = await asyncio.to_thread(shop.run_tools, reply)
                    if not results:
                        return reply.content[0].text
                    history += [
                        {"role": "assistant", "content": reply.content},
                        {"role": "user", "content": results},
                    ]
    except (anthropic.APIError, TimeoutError):
        pass
    return SORRY


if __name__ == "__main__":
    print(asyncio.run(run_agent(sys.argv[1] if sys.argv[1:] else "Where is order 4?")))
