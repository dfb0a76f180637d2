import asyncio
import sys

from pydantic_ai import Agent

guide = Agent("openai:gpt-5.4-mini")


@guide.instructions
def role():
    return "Help travellers. Reply with a single sentence."


async def main(message="What is worth seeing in Paris?"):
    result = await guide.run(message)
    print("debug", result)
    print(result.output)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
