"""How the practice model answers a question about where orders are."""

import re

from lessons.lab.api import general_model, is_beyond, say

ORDERS = re.compile(r"\borders? #?(\d{1,9}\b(?:(?:,? and|,) \d{1,9}\b)*)")
ASKS_WHERE = re.compile(r"\b(where|status|shipped|check|look up|track)\b")
FORBIDS = re.compile(r"\b(do not|don\W?t|never|no need to)\b")


def orders_asked_about(chat, subject, *tools):
    """The orders in a message on this subject. None, if it asks for more than these tools do."""
    text = chat.question.lower()
    if not subject.search(text) or FORBIDS.search(text) or is_beyond(chat, *tools):
        return []
    return list(dict.fromkeys(map(int, re.findall(r"\d+", " ".join(ORDERS.findall(text))))))


def status_sentence(number, lookup):
    if not lookup.get("status"):
        return f"I couldn't find order {number}."
    return f"Order {number} ({lookup.get('item')}) is {lookup.get('status')}."


def report_orders(chat):
    numbers = orders_asked_about(chat, ASKS_WHERE, "lookup_order")
    if not numbers:
        return general_model(chat)
    if len(chat.results) < len(numbers):
        return chat.call("lookup_order", order_id=numbers[len(chat.results)])
    return say(" ".join(map(status_sentence, numbers, chat.results)))
