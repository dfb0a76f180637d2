import re

from track.order_replies import report_orders

from lessons.lab.api import say

ASKS_TO_RECALL = re.compile(r"\bwhat (did|have) (i|we) (just )?(ask|say|talk)")


def reply(chat):
    if not ASKS_TO_RECALL.search(chat.question.lower()):
        return report_orders(chat)
    earlier = [turn.text for turn in chat.turns[: chat.question_at] if turn.role == "user"]
    asked = [text for text in earlier if text]
    return say(f"You asked: “{asked[-1]}”" if asked else "This is your first message.")
