import re

from track.order_replies import orders_asked_about, report_orders

from lessons.lab.api import say, together

ASKS_FOR_A_VOUCHER = re.compile(r"\bvoucher")


def reply(chat):
    numbers = orders_asked_about(chat, ASKS_FOR_A_VOUCHER, "lookup_order", "send_voucher")
    if len(numbers) != 1:
        return report_orders(chat)
    [number] = numbers
    sent = chat.result_of("send_voucher")
    if sent is None:
        return together(say("I am sorry about that."), chat.call("send_voucher", order_id=number))
    if not sent.get("amount"):
        return say(f"I could not send a voucher for order {number}.")
    return say(f"I have sent you a voucher of ${sent.get('amount')} for order {number}.")
