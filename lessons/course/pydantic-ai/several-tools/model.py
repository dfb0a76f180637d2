import re

from track.model import complaint, correction, mentions, place_in, trip_assistant

from lessons.lab.api import say, together

BRIEFING = r"brief|summar|overview|everything|all about"
WEATHER = r"weather|forecast|rain|sunny|temperature|\b(warm|hot|cold)\b"
PRICE = r"dollar|cost|price|how much|usd"
BOOKING = r"hotel|\bstay|\bbook|reserv"
# It stops by itself in the end, so that a program with no limit gets a verdict soon.
PATIENCE = 8


def amount_in(text):
    found = re.search(r"\d+(\.\d+)?", text.replace(",", ""))
    return float(found[0]) if found else None


def look_up(chat, tool, **argument):
    """Call a tool of one argument until it gives an answer, or no way to one."""
    [(name, value)] = argument.items()
    results = [result for result in chat.results if result.call.name == tool]
    if not results:
        return chat.call(tool, **argument)
    if error := complaint(results[-1]):
        if len(results) == 1 and (better := correction(value, error)):
            return chat.call(tool, **{name: better})
        return say(f"I got no answer for {value}. ({error:.150})")
    if mentions("ask again", results[-1].text) and len(results) < PATIENCE:
        return chat.call(tool, **results[-1].call.arguments)
    return say(f"{results[-1].text:.150}".rstrip(".") + ".")


def weather(chat, city):
    step = look_up(chat, "get_forecast", city=city)
    return step if step.calls else say(f"Tomorrow: {step.text}")


def price(chat, euros):
    if not chat.offers("to_dollars"):
        return say(f"It costs {euros} euros, and I have no tool to convert that.")
    converted = chat.result_of("to_dollars")
    if converted is None:
        return chat.call("to_dollars", euros=euros)
    dollars = None if complaint(converted) else amount_in(converted.text)
    return say("I couldn't convert the price." if dollars is None else f"It costs ${dollars:.2f}.")


def reply(chat):
    question = chat.question
    if mentions("in stock", question):
        return look_up(chat, "count_stock", colour="gray")
    if not mentions("|".join([BRIEFING, WEATHER, PRICE, BOOKING]), question):
        return trip_assistant(chat)
    city = place_in(question)
    if not city:
        return say("In which city?")
    if not mentions("|".join([BRIEFING, PRICE, BOOKING]), question):
        return weather(chat, city)

    booking = chat.result_of("find_booking")
    if booking is None:
        return chat.call("find_booking", city=city)
    if not booking.get("hotel"):
        return say(f"I looked for your booking, and got this: {booking.text:.200}")
    steps = [say(f"You are staying at {booking.get('hotel')}.")]
    if mentions(f"{BRIEFING}|{PRICE}", question):
        steps.append(price(chat, booking.get("euros", 0)))
    if mentions(f"{BRIEFING}|{WEATHER}", question):
        steps.append(weather(chat, str(booking.get("town", city))))
    return together(*([step for step in steps if step.calls] or steps))
