import re

from track.model import is_greeting, order_number, wants_a_return

from lessons.lab.api import say

NO_POLICY = "Nobody has told me this shop's rules for returns."
NO_ORDER = "You haven't mentioned an order."


def reply(chat):
    # Messages with no answer between them arrive as one turn, a line each.
    question = chat.question.lower().strip().rpartition("\n")[2]
    if re.search(r"\b(cat|dog)\b", question):
        return about_a_pet(chat)
    if re.search(r"\byou\b.*\b(say|said|tell|told)\b|\brepeat\b", question):
        answers = said_by(chat, "assistant")
        return say(f"I said: “{answers[-1]}”" if answers else "I see no earlier answer of mine.")
    if wants_a_return(question) or re.search(r"returns|returned|policy|how (long|many)", question):
        days = re.search(r"(\d+)[ -]days?", chat.system)
        return say(f"You can return an order within {days[1]} days." if days else NO_POLICY)
    if re.search(r"\b(where|status|shipped|arrive)\b", question):
        return say("I can't see the shop's records. I have only what is in this request.")
    if (number := order_number(question)) is not None:
        return say(f"Thank you. What would you like to know about order {number}?")
    if re.search(r"\b(order|number)\b", question):
        named = [n for text in said_by(chat, "user") if (n := order_number(text)) is not None]
        return say(f"You asked about order {named[-1]}." if named else NO_ORDER)
    if is_greeting(question):
        return say("Hello! Which order are you writing about?")
    return say("I'm a practice model, and I didn't understand that. Ask what was said earlier.")


def said_by(chat, role):
    return [turn.text for turn in chat.turns if turn.role == role]


def about_a_pet(chat):
    name = re.search(r"(?:called|named) (\w+)\.", " ".join(said_by(chat, "user")))
    return say(f"Your pet is called {name[1]}." if name else "You haven't told me its name.")
