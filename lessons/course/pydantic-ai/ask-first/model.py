import re

from track.model import NUMBER, city_in, mentions, to_number, trip_assistant, use_example_tool

from lessons.lab.api import say, together


def stays_in(text):
    """Each city, with its nights, that a part of the text asks for."""
    stays = []
    for part in re.split(r"\band\b|\bplus\b|;", text):
        length = re.search(rf"{NUMBER}[ -](night|day|week)", part.lower())
        if length and (city := city_in(part)):
            nights = to_number(length[1]) * (7 if length[2] == "week" else 1)
            stays.append({"city": city, "nights": nights})
    return stays


def outcome(result):
    if mentions(r"^booked\b", result.text):
        return result.text
    return f"Not booked in {result.call.arguments.get('city')}: {result.text:.150}"


def reply(chat):
    if mentions("delete", chat.question):
        return use_example_tool(chat, "delete_file", name="notes.txt")
    if not mentions(r"\bbook|reserve|\bnights?\b|\broom\b", chat.question):
        return trip_assistant(chat)
    # Stays joined by "and" are booked together. One after "then" waits for those before it.
    rounds = [stays for part in re.split(r"\bthen\b", chat.question) if (stays := stays_in(part))]
    if not rounds:
        return say("Tell me the nights and a city that I know, as in “2 nights in Rome”.")
    asked = 0
    for stays in rounds:
        asked += len(stays)
        if asked > len(chat.results):
            return together(*(chat.call("book_hotel", **stay) for stay in stays))
    return say(" ".join(map(outcome, chat.results)))
