from track.model import complaint, mentions, place_in, trip_assistant, use_example_tool

from lessons.lab.api import say

BOOKING = r"hotel|\bstay|\bbook|reserv|sleep|nights|accommodation"


def reply(chat):
    if mentions("balance", chat.question):
        return use_example_tool(chat, "read_balance", account="savings")
    if not mentions(BOOKING, chat.question):
        return trip_assistant(chat)
    if not chat.offers("find_booking"):
        return say("I have no way to see your bookings.")
    city = place_in(chat.question)
    if not city:
        return say("In which city?")
    found = chat.result_of("find_booking")
    if found is None:
        return chat.call("find_booking", city=city)
    if hotel := found.get("hotel"):
        stay = f" for {found.get('nights')} nights" if found.get("nights") else ""
        return say(f"In {city} you are staying at {hotel}{stay}.")
    return say(f"I looked for your booking, and got this: {complaint(found) or found.text:.200}")
