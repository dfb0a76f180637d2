import re

from track.model import is_greeting, order_number

from lessons.lab.api import say


def reply(chat):
    question = chat.question.lower()
    if re.search(r"\b(wrote|write|compose)\b.*\b(sign|notice)\b", question):
        return say("The pool is closed today for cleaning. It opens again tomorrow at seven.")
    if "order" in question and (number := order_number(question)) is not None:
        return say(f"I can't see order {number}. All I have is the message that you sent me.")
    if re.search(r"what (can|do) you|who are you|what are you", question):
        return say("I'm a practice model. I follow a few rules, and I can talk about orders.")
    if is_greeting(question) or "order" in question:
        return say("Hello! Tell me your order's number and what you need.")
    return say("I'm a practice model, and I didn't understand that. Say hello, or name an order.")
