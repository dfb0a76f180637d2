import asyncio
import sys

from pydantic_ai import Agent, RunContext


async def translate(context: RunContext[None], language: str, phrase: str):
    """Put English words into the local language."""
    expert = Agent("openai-chat:gpt-5.4-mini", instructions=f"You are a translator into {language}.")
    print("debug:", phrase)
    return (await expert.run(phrase, usage=context.usage)).output


async def main(text='What is "thank you" in Italian?'):
    run = await Agent("openai:gpt-5.4-mini", tools=[translate]).run(text)
    print(f"{run.output}\nRequests: {run.usage.requests}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
