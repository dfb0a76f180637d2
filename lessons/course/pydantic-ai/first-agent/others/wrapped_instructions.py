import sys

from pydantic_ai import Agent

agent = Agent("anthropic:claude-haiku-4-5")


@agent.instructions
def rules():
    return """You help people who travel. Whatever they ask, reply in one
    sentence."""


question = sys.argv[1] if len(sys.argv) > 1 else "What should I see in Madrid?"
print("Answer:", agent.run_sync(question).output)
