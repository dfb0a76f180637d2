import sys

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults

bookings = []

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a trip assistant. Answer briefly.",
    # TODO 1: let a run end in text, or in requests for approval.
)


# TODO 2: make this tool wait for approval.
@agent.tool_plain
def book_hotel(city: str, nights: int) -> str:
    """Book a hotel, and charge the user's card."""
    bookings.append({"city": city, "nights": nights})
    return f"Booked {nights} nights in {city}."


def ask_traveller(city, nights):
    """Stands in for a person with a Yes and a No button. This one agrees to short stays."""
    agrees = nights <= 3
    print(f"Book {nights} nights in {city}?", "Yes" if agrees else "No")
    return agrees


def respond(message):
    result = agent.run_sync(message)
    # TODO 3: if the run has paused, ask the traveller about each call that waits.
    # TODO 4: resume the run with those decisions, until it ends in text.
    return result.output


DEFAULT = "Book 2 nights in Madrid and 9 nights in Seville."
question = sys.argv[1] if len(sys.argv) > 1 else DEFAULT
print("Answer:", respond(question))
print("Bookings:", bookings)
