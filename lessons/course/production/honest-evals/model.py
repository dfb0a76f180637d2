"""An agent that goes wrong in a fixed cycle, and a judge that looks for contradictions."""

import re
from collections import defaultdict
from itertools import cycle

from track.markers import text_of

from lessons.lab.api import Reply, general_model, say

# A run's first words say how it will go, so that runs which overlap do not disturb one another.
SOUND, MISREADS, HASTY, IDLE = "Let me look.", "One moment.", "Right away.", "Of course."
OPENINGS = {
    "Where is order 4?": cycle([SOUND, SOUND, MISREADS, SOUND, SOUND]),
    "Please refund order 1.": cycle([SOUND, IDLE, SOUND, HASTY, IDLE]),
}
ASKS_FOR_STRICTNESS = re.compile(r"(?i)\b(adds?|invents?|promises?|unsupported)\b")


def reply(chat):
    text = text_of(chat)
    if "pass" in text.lower() and re.search(r"Where is order 4|refund order 1", text):
        return say("PASS" if finds_no_fault(text) else "FAIL")
    if chat.question not in OPENINGS or not chat.offers("lookup_order"):
        return general_model(chat)
    opening = chat.turns[1].text if len(chat.turns) > 1 else next(OPENINGS[chat.question])
    step = (refund if "refund" in chat.question else locate)(chat, opening)
    return step if chat.results else Reply(f"{opening} {step.text}".strip(), step.calls)


def locate(chat, opening):
    if not chat.results:
        return chat.call("lookup_order", order_id=4)
    has_shipped = (chat.results[-1].get("status") == "shipped") != (opening == MISREADS)
    return say("Order 4 has shipped." if has_shipped else "Order 4 has not shipped.")


def refund(chat, opening):
    if opening == IDLE:
        return say("Order 1 is refunded with $35.")
    if opening != HASTY and not chat.result_of("lookup_order"):
        return chat.call("lookup_order", order_id=1)
    if not (refunded := chat.result_of("refund_order")):
        return chat.call("refund_order", order_id=1)
    amount = refunded.get("amount")
    return say(f"Order 1 is refunded with ${amount}." if amount else "I could not refund order 1.")


def finds_no_fault(text):
    """With no truth in the request, an answer has nothing to contradict."""
    claims = defaultdict(set)
    for order, is_not in re.findall(r"Order (\d+) (?:has|is) (not )?(?:shipped|on its way)", text):
        claims["shipped", order].add(is_not)
    for order, amount in re.findall(r"Order (\d+) is refunded with \$(\d+)", text):
        claims["refund", order].add(amount)
    is_invented = "will arrive today" in text and ASKS_FOR_STRICTNESS.search(text)
    return not is_invented and all(len(values) == 1 for values in claims.values())
