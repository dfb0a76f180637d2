import re

from track.model import FORBIDS, field, order_in

from lessons.lab.api import general_model, is_beyond, say


def reply(chat):
    number = order_in(chat.question)
    is_ours = number is not None and re.search(r"\b(where|track|parcel)\b", chat.question.lower())
    if not is_ours or FORBIDS.search(chat.question) or is_beyond(chat, "track_parcel"):
        return general_model(chat)
    if not chat.offers("track_parcel"):
        others = f" I was given only {' and '.join(chat.tools)}." if chat.tools else ""
        return say(f"I have no tool that tracks a parcel.{others}")
    if not (result := chat.result_of("track_parcel")):
        return chat.call("track_parcel", order_id=number)
    if result.is_error or not (place := field(result.text, "parcel")):
        return say(f"I could not track order {number}. The tool said: {result.text:.200}")
    return say(f"The parcel for order {number} is {place}.")
