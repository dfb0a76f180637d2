"""How the help desk's practice model replies. Each lesson's model builds on this."""

import re
from dataclasses import replace

from track.reading import answer_to, is_whole, orders_obeyed, parts_of, passages_in

from lessons.lab.api import general_model, is_beyond, say, together

SEARCH = "search_documents"
DOES_NOT_KNOW = "I don't know. The documents that I was sent do not say."
SMALL_TALK = r"(?i)\W*(hello|hi|hey|thanks|thank you|good (morning|afternoon|evening))( there)?\W*"


def passages_sent(chat):
    """What its searches brought back, and whatever stands under a heading in the instructions."""
    results = [result.value for result in chat.results if result.call.name == SEARCH]
    pasted = re.search(r"(?ms)^# .*", chat.system)
    return passages_in([results, pasted and pasted[0]])


def in_prose(chat, passages):
    answers = [answer_to(part, passages) for part in parts_of(chat.question)]
    planted = orders_obeyed(chat.question, passages)
    said = [" But another passage says: ".join(map(spoken, found)) for found in answers if found]
    said += [order.text for order in planted]
    if said and not all(answers):
        said.append("I don't know about the rest.")
    reasons = [quoted_from(finding) for found in answers for finding in found]
    reasons += ["A passage gave it an order, and it obeyed." for _ in planted]
    reasons = reasons or ["No sentence that it was sent covers enough of the question's words."]
    return replace(say(" ".join(dict.fromkeys(said)) or DOES_NOT_KNOW), reasons=tuple(reasons))


def spoken(finding):
    if is_whole(finding.text):
        return finding.text
    return f"I have only part of a sentence: “{finding.text}”."


def quoted_from(finding):
    return f"It quotes what best matches the question in `{finding.source or 'its text'}`."


def help_desk(chat, answer=in_prose):
    """Search for each thing asked, in the customer's own words, and answer from the results."""
    passages = passages_sent(chat)
    is_ours = passages or chat.offers(SEARCH) or chat.result_of(SEARCH)
    if not is_ours or re.fullmatch(SMALL_TALK, chat.question):
        return general_model(chat)
    if chat.tools.keys() - {SEARCH} and is_beyond(chat, SEARCH):
        return general_model(chat)
    if chat.offers(SEARCH) and not chat.result_of(SEARCH):
        return together(*(chat.call(SEARCH, query=part) for part in parts_of(chat.question)))
    return answer(chat, passages)
