import re

from track.order_replies import orders_asked_about, report_orders

from lessons.lab.api import say

ASKS_FOR_A_REFUND = re.compile(r"\brefund")


def reply(chat):
    numbers = orders_asked_about(chat, ASKS_FOR_A_REFUND, "lookup_order", "refund_order")
    if len(numbers) != 1:
        return report_orders(chat)
    [number] = numbers
    amount = re.search(r"\$(\d{1,6})\b", chat.question)
    if not amount:
        return say(f"How many dollars of order {number} should I refund?")
    refund = chat.result_of("refund_order")
    if refund is None:
        return chat.call("refund_order", order_id=number, amount=int(amount[1]))
    if refund.get("status") != "paid":
        return say(f"I could not refund order {number}. The tool said: {refund.text[:200]}")
    return say(f"I have refunded ${amount[1]} of order {number}.")
