from datetime import datetime

from pydantic_ai import Agent

agent = Agent("anthropic:claude-haiku-4-5", instructions="Answer in one sentence.")


@agent.tool_plain
def get_time() -> str:
    """The time of day, as HH:MM."""
    return datetime.now().strftime("%H:%M")


print(agent.run_sync("What time is it?").output)
