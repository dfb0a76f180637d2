import re

from track.order_replies import orders_asked_about, report_orders

from lessons.lab.api import say, together

ASKS_TO_TRACK = re.compile(r"\b(track|parcels?)\b")


def reply(chat):
    numbers = orders_asked_about(chat, ASKS_TO_TRACK, "lookup_order", "track_parcel")
    if not numbers:
        return report_orders(chat)
    for tool in ("lookup_order", "track_parcel"):
        if chat.result_of(tool) is None:
            return together(*(chat.call(tool, order_id=number) for number in numbers))
    tracked = [result for result in chat.results if result.call.name == "track_parcel"]
    return say(" ".join(map(sentence, numbers, tracked)))


def sentence(number, result):
    place = result.get("place")
    return f"Order {number} is {place}." if place else f"I couldn't track order {number}."
