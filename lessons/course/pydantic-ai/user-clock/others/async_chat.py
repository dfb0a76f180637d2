import asyncio
import datetime
import sys

from pydantic_ai import Agent


async def get_user_time():
    """What the traveller's watch says."""
    now = datetime.datetime.now().astimezone()
    print("debug:", now)
    print("[tool fired] get_user_time() ->", f"{now:%H:%M}", file=sys.stderr)
    return f"{now.hour:02}:{now.minute:02}"


async def main():
    helper = Agent("openai-chat:gpt-5.4-mini", tools=[get_user_time])
    result = await helper.run(sys.argv[1] if sys.argv[1:] else "How do I greet people in Spain?")
    print(result)
    print(result.output)


if __name__ == "__main__":
    asyncio.run(main())
