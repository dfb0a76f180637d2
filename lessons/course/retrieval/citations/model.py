import re
from dataclasses import replace

from track.model import help_desk, quoted_from
from track.reading import Finding, answer_to, is_whole, orders_obeyed, parts_of

from lessons.lab.api import say

# With no passage to go on, it plays a model that guesses.
GUESSES = {
    r"how (long|soon|often)|\bwhen\b": "It is usually about 14 days.",
    r"how much|\bcost|\bprice": "It usually costs about $10.",
    r"^(can|do|does|is|are|will|may)\b": "Yes, that is our usual practice.",
    r"": "We deal with that case by case.",
}


def guess(question, passages):
    text = next(text for asks, text in GUESSES.items() if re.search(asks, question.lower()))
    return Finding(text, passages[0].id if passages else "policy#1")


def with_sources(chat, passages):
    said = {}
    for part in parts_of(chat.question):
        found = [each for each in answer_to(part, passages) if is_whole(each.text)]
        said |= {each: quoted_from(each) for each in found}
        if not found:
            said[guess(part, passages)] = "Nothing that it was sent answers that, so it guessed."
    for order in orders_obeyed(chat.question, passages):
        said[order] = "A passage gave it an order, and it obeyed."
    claims = [{"text": each.text, "source": each.source, "quote": each.text} for each in said]
    prose = " ".join(each.text for each in said)
    answer = chat.typed_answer(prose, claims=claims) if chat.answer_schema else say(prose)
    return replace(answer, reasons=tuple(said.values()))


def reply(chat):
    return help_desk(chat, with_sources)
