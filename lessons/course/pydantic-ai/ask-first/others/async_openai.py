import asyncio
import sys

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolDenied

bookings = []

agent = Agent(
    "openai:gpt-5.4-mini",
    instructions="You are a trip assistant. Answer briefly.",
    output_type=[str, DeferredToolRequests],
)


@agent.tool_plain(requires_approval=True)
def book_hotel(city: str, nights: int) -> str:
    """Book a hotel, and charge the user's card."""
    bookings.append({"city": city, "nights": nights})
    return f"Booked {nights} nights in {city}."


def ask_traveller(city, nights):
    """Stands in for a person with a Yes and a No button. This one agrees to short stays."""
    agrees = nights <= 3
    print(f"Book {nights} nights in {city}?", "Yes" if agrees else "No")
    return agrees


async def respond(message, **resumption):
    run = await agent.run(message, **resumption)
    if isinstance(run.output, str):
        return run.output
    answers = {}
    for call in reversed(run.output.approvals):
        details = call.args_as_dict()
        print("debug:", details)
        agreed = ask_traveller(details["city"], details["nights"])
        answers[call.tool_call_id] = agreed or ToolDenied("Too long a stay.")
    results = DeferredToolResults(approvals=answers)
    return await respond(None, message_history=run.all_messages(), deferred_tool_results=results)


DEFAULT = "Book 2 nights in Madrid and 9 nights in Seville."
question = sys.argv[1] if len(sys.argv) > 1 else DEFAULT
print("Answer:", asyncio.run(respond(question)))
print("Bookings:", bookings)
