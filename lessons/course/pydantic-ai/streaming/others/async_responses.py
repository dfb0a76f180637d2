import asyncio
import sys

from pydantic_ai import Agent


async def main():
    guide = Agent("openai:gpt-5.4-mini")
    shown = 0
    async with guide.run_stream(sys.argv[1] if sys.argv[1:] else "Plan a day in Rome.") as run:
        async for so_far in run.stream_text(debounce_by=None):
            sys.stdout.write(so_far[shown:])
            sys.stdout.flush()
            shown = len(so_far)
    print(f"\nOutput tokens: {run.usage.output_tokens}")
    print("debug:", so_far)


if __name__ == "__main__":
    asyncio.run(main())
