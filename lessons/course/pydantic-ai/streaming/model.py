from track.model import SIGHTS, THINGS_TO_DO, city_in, mentions, sights_of, trip_assistant

from lessons.lab.api import say


def reply(chat):
    if mentions(r"\btea\b", chat.question):
        return say("Warm the pot.")
    city = city_in(chat.question)
    if not (city and mentions(rf"{SIGHTS}|{THINGS_TO_DO}|\bday\b|itinerary", chat.question)):
        return trip_assistant(chat)
    morning, afternoon, evening = sights_of(city)
    return say(f"Begin early at {morning}. After lunch, see {afternoon}. End at {evening}.")
