import asyncio
import sys

from pydantic import BaseModel
from pydantic_ai import Agent, RunContext


class Traveller(BaseModel):
    bookings: dict[str, dict]


async def find_booking(context: RunContext[Traveller], city: str):
    """Look up a reservation.

    Args:
        city: Where the hotel is.
    """
    for place, booking in context.deps.bookings.items():
        if place.lower() == city.lower():
            return f"{booking['hotel']}, {booking['nights']} nights"
    return {"error": "Nothing is booked there."}


async def respond(text, who):
    helper = Agent("openai-chat:gpt-5.4-mini", deps_type=Traveller, tools=[find_booking])
    return (await helper.run(text, deps=who)).output


if __name__ == "__main__":
    me = Traveller(bookings={"Rome": {"hotel": "Hotel Pino", "nights": 1}})
    print(asyncio.run(respond(sys.argv[1] if sys.argv[1:] else "My hotel in Rome?", me)))
