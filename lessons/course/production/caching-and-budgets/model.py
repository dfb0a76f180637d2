import re

from lessons.lab.api import general_model, say

ASKED = re.compile(r"(?:Where is|Check) order (\d{1,9})( until it ships)?")


def reply(chat):
    asked = ASKED.search(chat.question)
    if not asked:
        return general_model(chat)
    number, lookup = int(asked[1]), chat.result_of("lookup_order")
    if lookup is None or (asked[2] and lookup.get("status") == "pending"):
        return chat.call("lookup_order", order_id=number)
    if status := lookup.get("status"):
        return say(f"Order {number} is {status}.")
    return say(f"I couldn't find order {number}.")
