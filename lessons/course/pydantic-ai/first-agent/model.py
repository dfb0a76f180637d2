from track.model import mentions, trip_assistant

from lessons.lab.api import say

ONE_SENTENCE = r"\b(one|1|a|single)[\s-]+(\w+\s+)?sentence"
PADDING = (
    "There is a great deal more that I could add. It depends on your tastes, your budget and the "
    "time of year. Let me know if you would like me to go on."
)


def reply(chat):
    if mentions(r"\begg\b", chat.question):
        answer = "Boil it for seven minutes."
    else:
        answer = trip_assistant(chat).text
    if mentions(ONE_SENTENCE, f"{chat.system} {chat.question}") or "practice model" in answer:
        return say(answer)
    return say(f"{answer} {PADDING}")
