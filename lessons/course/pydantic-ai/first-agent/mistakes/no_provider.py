# expect: which provider
import sys

from pydantic_ai import Agent

agent = Agent(
    "haiku",
    instructions="You are a trip assistant. Answer in one sentence.",
)

question = sys.argv[1] if len(sys.argv) > 1 else "What should I see in Madrid?"
result = agent.run_sync(question)
print("Answer:", result.output)
