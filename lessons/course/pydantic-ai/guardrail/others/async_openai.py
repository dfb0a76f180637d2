import asyncio
import sys
from datetime import datetime
from typing import Literal

from pydantic import BaseModel
from pydantic_ai import Agent

MAX_LENGTH = 300
REFUSAL = "Sorry, I can only help with short questions about your trip."

agent = Agent(
    "openai:gpt-5.4-mini",
    instructions="You are a trip assistant. Answer in one sentence.",
)


@agent.tool_plain
def get_user_time() -> str:
    """Get the current time on the user's own clock, as 24-hour HH:MM."""
    return datetime.now().astimezone().strftime("%H:%M")


class Screening(BaseModel):
    category: Literal["travel", "off_topic", "harmful"]


guard = Agent(
    "openai:gpt-5.4-mini",
    instructions="Classify the message as travel, off_topic or harmful. Do not answer it.",
    output_type=Screening,
)


async def respond(text):
    if len(text) <= MAX_LENGTH:
        screening = await guard.run(f"<message>{text}</message>")
        print("debug:", screening.output)
        if screening.output.category == "travel":
            return (await agent.run(text)).output
    return REFUSAL


if __name__ == "__main__":
    print(asyncio.run(respond(sys.argv[1] if sys.argv[1:] else "What should I see in Rome?")))
