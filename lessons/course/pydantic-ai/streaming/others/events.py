import sys

from pydantic_ai import Agent, PartDeltaEvent, PartStartEvent


async def show(ctx, events):
    async for event in events:
        if isinstance(event, PartStartEvent):
            print(event.part.content, end="", flush=True)
        elif isinstance(event, PartDeltaEvent):
            print(event.delta.content_delta, end="", flush=True)


question = sys.argv[1] if len(sys.argv) > 1 else "Plan a day in Madrid."
result = Agent("anthropic:claude-haiku-4-5").run_sync(question, event_stream_handler=show)
print("\nOutput tokens:", result.usage.output_tokens)
