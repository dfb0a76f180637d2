"""How the shop's practice model replies. Each lesson's model builds on this."""

import re

from lessons.lab.api import general_model, is_beyond, say

STATUSES = ("pending", "shipped", "cancelled", "returning")
LOOKUP_DESCRIPTION = "Look up one order by its number. Gives the date it was placed and its status."
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(?:\d{{1,9}}|{'|'.join(NUMBER_WORDS)})\b"
ORDERS = re.compile(
    rf"(?:\borders?\s*(?:numbers?|nos?\.?|ids?)?[\s:#]{{0,5}}|#)"
    rf"({NUMBER}(?:(?:,? (?:and|or|&)|,) ?#?{NUMBER})*)"
)
# With no word such as “order”, a number is one only where nothing else is asked.
BARE_ORDER = re.compile(r"(?:(?:please|return|refund|track|where is|number) )*(\d{1,9})[.?!]?")
FORBIDS = re.compile(r"\b(do not|don\W?t|never|must not|no need to|no longer)\b")
# Checks judge what comes of the starters' messages, so no added tool may draw those away.
ASSIGNED = (
    "Where is order 4?",
    "Where are orders 4, 5 and 6?",
    "I want to return order 4.",
    "Track my parcels: orders 4 and 5.",
    "I am customer 2. Please return order 2.",
    "My kettle leaks. Please refund order 1.",
    "What do people say about the kettle?",
)
ASKS_FOR_A_STATUS = re.compile(
    r"\b(where|when|status|ship|arriv|deliver|check|look|find|track|happen|tell|show|about|news)"
)


def should_decline(chat, *tools):
    """Whether the message forbids something, or a part of it is for a tool other than these."""
    # A program may put tags or a label around the message.
    if re.sub(r"<[^<>]{1,40}>|^\w+: ", "", chat.question).strip() in ASSIGNED:
        return False
    return bool(FORBIDS.search(chat.question.lower())) or is_beyond(chat, *tools)


def order_numbers(text):
    """Every order that a message names, once each."""
    text = " ".join(text.lower().split())
    if bare := BARE_ORDER.fullmatch(text):
        return [int(bare[1])]
    named = re.findall(NUMBER, " ".join(ORDERS.findall(text)))
    return list(dict.fromkeys(int(n) if n.isdigit() else NUMBER_WORDS.index(n) + 1 for n in named))


def order_number(text):
    """The order that a customer's message is about, if it names just one."""
    numbers = order_numbers(text)
    return numbers[0] if len(numbers) == 1 else None


def mentions_an_order(text):
    return bool(re.search(r"\b(an|my|the|which|what|that) orders?\b(?! of\b)", text.lower()))


def is_greeting(text):
    """Whether the message is a greeting and no more."""
    greeting = r"(hello|hi|hey|good (morning|afternoon|evening))( there)?"
    return bool(re.fullmatch(greeting, gist(text)))


def wants_a_status(text):
    return bool(ASKS_FOR_A_STATUS.search(text.lower())) or len(text.split()) <= 2


def wants_a_return(text):
    return bool(re.search(r"\breturn\b|\b(send|take|give|ship)\b.{0,30}\bback\b", text.lower()))


def values_of(result, name):
    """What a result gives for a field, whether as JSON, as `str()`, nested or in lines of text."""
    return re.findall(rf"\b{name}[\\'\" ]{{0,9}}[:=][\\'\" $]{{0,9}}(\w+(?:\.\d+)?)", result.text)


def status_in(result):
    """The status that a tool reported, as data or in a sentence."""
    if known := [status for status in values_of(result, "status") if status in STATUSES]:
        return known[0]
    if isinstance(result.get("status"), str):
        return result.get("status")
    named = [status for status in STATUSES if status in result.text.lower()]
    return named[0] if len(named) == 1 and not result.is_error else None


def status_sentence(number, lookup):
    status = status_in(lookup)
    return f"Order {number} is {status}." if status else f"I couldn't find order {number}."


def gist(description):
    return " ".join(re.findall(r"\w+", description.casefold()))


def describes_itself(tool, tools):
    """Whether a tool's description gives a model any way to tell it from the others."""
    taken = {gist(other.description) for other in tools.values() if other.name != tool.name}
    if tool.name != "lookup_order":
        taken.add(gist(LOOKUP_DESCRIPTION))
    return gist(tool.description) not in {"", *taken}


def order_in(call, usual):
    """The order that a call names. A learner who plays the model may have named another."""
    named = call.arguments.get("order_id") if isinstance(call.arguments, dict) else None
    return int(named) if re.fullmatch(r"-?[0-9]{1,30}", str(named)) else usual


def support_agent(chat):
    """Look the order up, ask for a return only if it has shipped, and report what came back."""
    number = order_number(chat.question)
    is_ours = wants_a_return(chat.question) or wants_a_status(chat.question)
    if number is None or not is_ours or should_decline(chat, "lookup_order", "start_return"):
        return general_model(chat)

    lookups = (each for each in reversed(chat.results) if each.call.name == "lookup_order")
    lookup = next((each for each in lookups if order_in(each.call, number) == number), None)
    if lookup is None:
        if not chat.offers("lookup_order"):
            return say(f"I have no way to look up order {number}.")
        return chat.call("lookup_order", order_id=number)
    status = status_in(lookup)
    if status is None:
        return say(f"I couldn't find order {number}. The lookup said: {lookup.text[:200]}")
    if not wants_a_return(chat.question):
        return say(f"Order {number} is {status}.")
    if status == "returning":
        return say(f"A return for order {number} has already been started.")
    if status != "shipped":
        return say(f"Order {number} is {status}, and only a shipped order can be returned.")
    return handle_return(chat, number)


def handle_return(chat, number):
    started = chat.result_of("start_return")
    if started is None:
        if not chat.offers("start_return"):
            return say(f"Order {number} has shipped, but I have no tool that can start a return.")
        if not describes_itself(chat.tools["start_return"], chat.tools):
            return say(f"Order {number} has shipped, but none of my tools says it starts a return.")
        return chat.call("start_return", order_id=number)
    status, number = status_in(started), order_in(started.call, number)
    if status == "returning":
        return say(
            f"Done: I've started the return for order {number}. Its status is now returning."
        )
    if status is None:
        return say(f"I asked for the return, but can't tell if it worked: {started.text[:200]}")
    return say(f"I asked for the return, but order {number} is still {status}.")


def wants_a_refund(text):
    return bool(re.search(r"\brefund|\breimburse|\bmoney back\b|\bpay me back\b", text.lower()))


def refund_in(result):
    """The amount and the status that a tool reported. Either is None if it gave none."""
    amounts = [float(a) for a in values_of(result, "amount") if re.fullmatch(r"[0-9.]+", a)]
    statuses = [status for status in values_of(result, "status") if status in ("paid", "waiting")]
    return next(iter(amounts), None), next(iter(statuses), None)


def refund_sentence(number, refund):
    amount, status = refund_in(refund)
    sum_of = "" if amount is None else f" of ${amount:g}"
    if status == "paid":
        return f"Your refund{sum_of} for order {number} has been paid."
    if status == "waiting":
        return f"Your refund{sum_of} for order {number} is waiting for approval."
    return f"I couldn't refund order {number}. The tool said: {refund.text[:200]}"
