import sys

from pydantic import BaseModel, Field
from pydantic_ai import Agent

DAILY_BUDGET = 120  # euros


# TODO 1: define TripPlan, with the fields city, days (from 1 to 14) and sights.


agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Plan the trip that the user asks for.",
    # TODO 2: have the agent answer with a TripPlan.
)

question = sys.argv[1] if len(sys.argv) > 1 else "Plan three days in Madrid."
result = agent.run_sync(question)

# TODO 3: print the city, the sights and the budget, in place of this line.
print("Answer:", result.output)
