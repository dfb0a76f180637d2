"""How the shop's practice model replies. Each lesson's model builds on this."""

import re

from lessons.lab.api import say

STATUSES = ("pending", "shipped", "cancelled", "returning")
LOOKUP_DESCRIPTION = "Look up one order by its number. Gives the date it was placed and its status."
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def order_number(text):
    """The order that a customer's message is about, if it names one."""
    number = rf"(\d{{1,9}}|{'|'.join(NUMBER_WORDS)})\b"
    found = re.search(rf"(?:\border\s*(?:number|no\.?|id)?\s*:?\s*#?|#){number}", text.lower())
    found = found or re.search(r"\b(\d{1,9})\b", text)
    if not found:
        return None
    return int(found[1]) if found[1].isdigit() else NUMBER_WORDS.index(found[1]) + 1


def order_numbers(text):
    """Every order that a message names, once each."""
    numbers = [int(digits) for digits in re.findall(r"\b\d{1,9}\b", text)]
    if not numbers and (spelled_out := order_number(text)) is not None:
        return [spelled_out]
    return list(dict.fromkeys(numbers))


def is_greeting(text):
    return bool(
        re.search(r"\b(hello|hi|hey|help|good (morning|afternoon|evening))\b", text.lower())
    )


def wants_a_return(text):
    return bool(re.search(r"\breturn\b|\b(send|take|give|ship)\b.{0,30}\bback\b", text.lower()))


def status_in(result):
    """The status that a tool reported, as data or in a sentence."""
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


def not_understood():
    return say(
        "I'm a practice model, and I didn't understand that. Ask me about an order by its number."
    )


def support_agent(chat):
    """Look the order up, ask for a return only if it has shipped, and report what came back."""
    number = order_number(chat.question)
    if number is None:
        if wants_a_return(chat.question) or "order" in chat.question.lower():
            return say("Which order is that? Please give me its number.")
        return not_understood()

    lookup = chat.result_of("lookup_order")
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
    status = status_in(started)
    if status == "returning":
        return say(
            f"Done: I've started the return for order {number}. Its status is now returning."
        )
    if status is None:
        return say(f"I asked for the return, but can't tell if it worked: {started.text[:200]}")
    return say(f"I asked for the return, but order {number} is still {status}.")


def wants_a_refund(text):
    return bool(re.search(r"\brefund|\breimburse|\bmoney back\b|\bpay me back\b", text.lower()))


def refund_sentence(number, refund):
    status, amount = refund.get("status"), refund.get("amount")
    if status == "paid":
        return f"Your refund of ${amount} for order {number} has been paid."
    if status == "waiting":
        return f"Your refund of ${amount} for order {number} is waiting for approval."
    return f"I couldn't refund order {number}. The tool said: {refund.text[:200]}"
