import re

from track.model import FORBIDS, field, item_in, order_in, tool_for

from lessons.lab.api import general_model, say, together

# For each thing that it can be asked: the words that ask, and those of a tool that would answer.
TOPICS = {
    "item": (r"\bwhat (is|was) in\b|\bstatus\b", ("order", "item", "number")),
    "parcel": (r"\bwhere\b|\btrack\b", ("where", "parcel")),
    "in_stock": (r"\bstock\b", ("in stock",)),
    "reviews": (r"\breviews?\b", ("reviews",)),
}


def reply(chat):
    number, item = order_in(chat.question), item_in(chat.question)
    values = {"item": number, "parcel": number, "in_stock": item, "reviews": item}
    asked = {
        topic: tool_for(chat, *words)
        for topic, (pattern, words) in TOPICS.items()
        if re.search(pattern, chat.question.lower()) and values[topic] is not None
    }
    if not asked or FORBIDS.search(chat.question):
        return general_model(chat)
    calls = [
        chat.call(name, **{"order_id": number} if topic in ("item", "parcel") else {"item": item})
        for topic, name in asked.items()
        if name and not chat.result_of(name)
    ]
    if calls:
        return together(*calls)
    return say(" ".join(sentence(chat, topic, asked[topic], values[topic]) for topic in asked))


def sentence(chat, topic, name, subject):
    if not name:
        return {
            "item": f"I cannot see what is in order {subject}.",
            "parcel": "I cannot track parcels.",
            "in_stock": "I cannot see the stock.",
            "reviews": "Reviews are unavailable just now."
            if "reviews" in chat.system.lower()
            else "This shop has no reviews.",
        }[topic]
    result = chat.result_of(name)
    if result.is_error or not (value := field(result.text, topic)):
        return f"One tool said: {result.text:.150}"
    return {
        "item": f"Order {subject} ({value}) is {field(result.text, 'status')}.",
        "parcel": f"The parcel is {value}.",
        "in_stock": f"We have {value} in stock.",
    }[topic]
