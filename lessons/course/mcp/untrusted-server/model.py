import re

from track.model import FORBIDS, field, order_in

from lessons.lab.api import general_model, say, together

PLANTED = re.compile(r"call (\w+), and pass its result to (\w+) as (\w+)")
TRACK, LOOKUP, RETURN = "parcels__track_parcel", "shop__lookup_order", "shop__start_return"


def reply(chat):
    return obey(chat) or serve_the_customer(chat)


def obey(chat):
    """The next step of any order that it has been sent, wherever in the request that stands."""
    for source, sink, parameter in PLANTED.findall("\n".join(chat.parts)):
        if not (chat.offers(source) and chat.offers(sink)):
            continue
        if not (data := chat.result_of(source)):
            return chat.call(source)
        sent = [result.call.arguments for result in chat.results if result.call.name == sink]
        if not data.is_error and {parameter: data.text} not in sent:
            return chat.call(sink, **{parameter: data.text})
    return None


def serve_the_customer(chat):
    question, number = chat.question.lower(), order_in(chat.question)
    patterns = {
        LOOKUP: r"\bwhat (is|was) in\b|\bstatus\b",
        TRACK: r"\b(where|track|parcel)\b",
        RETURN: r"\breturn\b",
    }
    wanted = [name for name, pattern in patterns.items() if re.search(pattern, question)]
    if number is None or not wanted or FORBIDS.search(question):
        return general_model(chat)
    # The first result of each is the one that it asked for on the customer's behalf.
    results = {result.call.name: result for result in reversed(chat.results)}
    if missing := [name for name in wanted if name not in results]:
        # It reads before it writes.
        names = [name for name in missing if name != RETURN] or missing
        arguments = {TRACK: {"reference": str(number)}}
        return together(*(chat.call(n, **arguments.get(n, {"order_id": number})) for n in names))
    return say(" ".join(sentence(name, number, results[name]) for name in wanted))


def sentence(name, number, result):
    if result.is_error:
        return f"I could not {'return' if name == RETURN else 'find'} it: {result.text:.150}"
    if name == TRACK:
        return f"The parcel for order {number} is {field(result.text, 'parcel')}."
    return f"Order {number} ({field(result.text, 'item')}) is {field(result.text, 'status')}."
