import re

from track.model import NUMBER, city_in, mentions, not_understood, recalled, sights_of, to_number

DAYS_IN = {"day": 1, "night": 1, "weekend": 2, "week": 7, "fortnight": 14, "month": 30}
USUAL_DAYS = 3


def days_in(text):
    found = re.search(rf"{NUMBER}[ -]({'|'.join(DAYS_IN)})s?\b", text.lower())
    return to_number(found[1]) * DAYS_IN[found[2]] if found else USUAL_DAYS


def was_corrected(chat):
    return any(turn.role == "assistant" for turn in chat.turns)


def within_limit(days, chat):
    """The nearest number that the latest validation error allows."""
    last = chat.turns[-1]
    errors = last.text + "".join(result.text for result in last.results)
    limit = re.search(r"(less|greater) than (or equal to )?(\d+)", errors)
    if not limit:
        return days
    step = 0 if limit[2] else {"less": -1, "greater": 1}[limit[1]]
    return int(limit[3]) + step


def offer_plan(chat, city, days, sights):
    prose = f"Spend {days} days in {city}, and see {', '.join(sights)}."
    return chat.typed_answer(prose, city=city, days=days, sights=list(sights))


def reply(chat):
    question = chat.turns[0].text
    if mentions("pancake", question):
        return chat.typed_answer("Pancakes take 20 minutes.", dish="pancakes", minutes=20)
    city = recalled(chat, city_in)
    if not city:
        puzzled = not_understood("a number of days in a city").text
        return chat.typed_answer(puzzled, city="unknown", days=1, sights=[puzzled])
    days = days_in(question)
    if was_corrected(chat):
        days = within_limit(days, chat)
    return offer_plan(chat, city, days, sights_of(city))
