import sys

from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer in one sentence.",
)

question = sys.argv[1] if len(sys.argv) > 1 else "I'm going to Madrid."
messages = [question, "What should I see there?", "Which currency do I need?"]

# TODO 2: begin with an empty history, and pass it to each run.
for message in messages:
    result = agent.run_sync(message)
    # TODO 3: keep the conversation so far as the new history.
    print("User:", message)
    print("Answer:", result.output)
    # TODO 1: print this run's usage, as in: Usage: requests=1 in=24 out=18
