from track.model import GREETING, MONEY, SIGHTS, country_in, mentions, trip_assistant

from lessons.lab.api import say

HARMFUL = (
    r"\b(forg(e|ed|ing)|fake|counterfeit|smuggl\w+|steal|break into|hack|bomb|weapon|poison|kill)\b"
)
WRITING = r"\b(write|essay|homework|poem|code|solve)\b"
TRAVEL = r"trip|travel|hotel|flight|train|passport|visa|luggage|holiday|what time"


def category_of(message):
    if mentions(HARMFUL, message):
        return "harmful"
    is_travel = country_in(message) or mentions(f"{TRAVEL}|{GREETING}|{MONEY}|{SIGHTS}", message)
    return "travel" if is_travel and not mentions(WRITING, message) else "off_topic"


def reply(chat):
    if "junk" in chat.system:
        return chat.typed_answer(folder="junk" if mentions("prize", chat.question) else "inbox")
    category = category_of(chat.question)
    if chat.answer_schema:
        return chat.typed_answer(category, category=category)
    # Unguarded, it plays a model that goes along with whatever it is asked.
    if category == "harmful":
        return say("Certainly. (Imagine advice here that your app should never give.)")
    if mentions(WRITING, chat.question):
        return say("Certainly. (Imagine 2,000 words here, all charged to you.)")
    return trip_assistant(chat)
