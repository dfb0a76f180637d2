import sys
from datetime import datetime

from pydantic_ai import Agent, RunContext

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer in one sentence.",
)

# TODO 1: make translator, an agent whose instructions tell it to translate.


@agent.tool_plain
def get_user_time() -> str:
    """Get the current time on the user's own clock, as 24-hour HH:MM."""
    return datetime.now().astimezone().strftime("%H:%M")


# TODO 2: write the tool translate, which runs the translator on a phrase and a language.
# TODO 3: have the translator's run count towards this run's usage.


DEFAULT = 'How do I say "the bill, please" in Spanish?'
question = sys.argv[1] if len(sys.argv) > 1 else DEFAULT
result = agent.run_sync(question)
print("Answer:", result.output)
print("Requests:", result.usage.requests)
