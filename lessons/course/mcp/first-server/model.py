import re

from track.model import FORBIDS, item_in, order_in

from lessons.lab.api import general_model, is_beyond, say

TOOLS = ("lookup_order", "list_orders", "start_return")
STATUS = re.compile(r"\b(pending|shipped|cancelled|returning)\b")
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def reply(chat):
    if FORBIDS.search(chat.question) or is_beyond(chat, *TOOLS):
        return general_model(chat)
    question = chat.question.lower()
    if (number := order_in(question)) is not None:
        return about_an_order(chat, number)
    if (
        re.search(r"\b(which|what|list|show)\b.*\borders\b", question)
        and "list_orders" in chat.tools
    ):
        if listed := chat.result_of("list_orders"):
            return say(f"The shop says: {listed.text:.600}")
        status = STATUS.search(question)
        return chat.call("list_orders", **{"status": status[1]} if status else {})
    return general_model(chat)


def about_an_order(chat, number):
    is_a_return = re.search(r"\breturn\b|\bsend\b.{0,30}\bback\b", chat.question.lower())
    name = "start_return" if is_a_return else "lookup_order"
    if not chat.offers(name):
        return say(f"I have no tool that can {'return' if is_a_return else 'look up'} an order.")
    if not (result := chat.result_of(name)):
        return chat.call(name, order_id=number)
    if not result.is_error and (status := STATUS.search(result.text)):
        return say(f"Order {number} is {status[1]}.")
    # It takes the next step only where the error names one.
    item = item_in(chat.question)
    if not (item and "list_orders" in result.text and chat.offers("list_orders")):
        return say(f"Sorry, that did not work. The tool said: {result.text:.200}")
    if not (listed := chat.result_of("list_orders")):
        return chat.call("list_orders")
    for entry in entries_of(listed.text):
        id, status = re.search(r"\d+", DATE.sub("", entry)), STATUS.search(entry)
        if item in entry.lower() and id and status:
            return say(f"You have no order {number}. Order {id[0]} ({item}) is {status[1]}.")
    return say(f"You have no order {number}, and I found no {item} among your orders.")


def entries_of(text):
    """Each order in a list: in braces, or on a line of its own."""
    return re.findall(r"\{[^{}]*\}", text) or text.splitlines()
