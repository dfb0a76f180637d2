import sys

from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer in one paragraph.",
)

question = sys.argv[1] if len(sys.argv) > 1 else "Plan a day in Madrid."

print("Answer: ", end="", flush=True)
# TODO 1: open a streamed run in place of this one, and loop over the new pieces of text.
result = agent.run_sync(question)
# TODO 2: print each piece at once, all on one line.
print(result.output)
# TODO 3: when the answer has ended, print its size, as in: Output tokens: 42
