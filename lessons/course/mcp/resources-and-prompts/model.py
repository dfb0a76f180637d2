import re

from track.model import order_in

from lessons.lab.api import general_model, say

FAULTY = re.compile(r"\b(faulty|broken?|cracked|leaks?|dead|not work|stopped working)\b")


def reply(chat):
    asked = "\n".join(turn.text for turn in chat.turns if turn.role == "user").lower()
    known = f"{chat.system}\n{asked}".lower()
    is_a_return = re.search(r"\breturn|\bpostage\b|\bsend\b.{0,30}\bback\b", asked)
    if not (is_a_return or re.search(r"\b(where|status)\b.*\border\b", asked)):
        return general_model(chat)
    if asked.startswith("/"):
        return say(f"I don't know what {asked.split()[0]:.40} means.")
    fee = re.search(r"costs (\$\d+)", known)
    if is_a_return and not fee:
        return say("I have not been given the shop's policy on returns, so I cannot say.")
    order = re.search(r"\bid\W+(\d+).{0,300}?\bstatus\W+(\w+)", known, re.DOTALL)
    if not order or order_in(asked) not in (None, int(order[1])):
        return say("I have not been given that order, so I cannot say.")
    number, status = order.groups()
    if not is_a_return:
        return say(f"Order {number} is {status}.")
    if status != "shipped":
        return say(f"Order {number} is {status}, and only a shipped order can be returned.")
    if FAULTY.search(asked):
        return say(f"Order {number} can be returned. It is faulty, so the postage is free.")
    return say(f"Order {number} can be returned. The postage costs {fee[1]}.")
