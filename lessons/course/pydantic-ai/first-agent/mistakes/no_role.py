# expect: do not say what the agent is for
import sys

from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="Answer in one sentence.",
)

question = sys.argv[1] if len(sys.argv) > 1 else "What should I see in Madrid?"
result = agent.run_sync(question)
print("Answer:", result.output)
