import sys
from dataclasses import dataclass

from pydantic_ai import Agent, RunContext


@dataclass
class Traveller:
    bookings: dict


agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer in one sentence.",
    # TODO 1: declare that this agent's dependencies are a Traveller.
)


# TODO 3: write the tool find_booking, which returns the traveller's booking in one city.


def respond(message, traveller):
    # TODO 2: hand the traveller to the run.
    return agent.run_sync(message).output


signed_in = Traveller(
    bookings={
        "Madrid": {"hotel": "Hotel Olmo", "nights": 3},
        "Seville": {"hotel": "Hotel Naranjo", "nights": 2},
    }
)
question = sys.argv[1] if len(sys.argv) > 1 else "Where am I staying in Madrid?"
print("Answer:", respond(question, signed_in))
