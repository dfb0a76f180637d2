import sys

from pydantic_ai import Agent

SKIES = {"Oslo": "snowy", "Lima": "cloudy", "Cairo": "clear"}

agent = Agent("anthropic:claude-haiku-4-5")


@agent.tool_plain
def get_weather(city: str):
    """Today's weather in a city."""
    sky = SKIES.get(city)
    return {"sky": sky} if sky else {"error": "Unknown city."}


question = sys.argv[1] if len(sys.argv) > 1 else "What is the weather in Oslo?"
print("Answer:", agent.run_sync(question).output)
