# expect: in one piece of text
import sys

from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer in one paragraph.",
)

question = sys.argv[1] if len(sys.argv) > 1 else "Plan a day in Madrid."

print("Answer: ", end="", flush=True)
with agent.run_stream_sync(question) as result:
    for piece in result.stream_text(delta=True, debounce_by=None):
        print(piece, flush=True)
print()
print("Output tokens:", result.usage.output_tokens)
