"""What the coach says about an idea: the glossary's and the course's own words."""

import re
from collections.abc import Iterator

from lessons.reference.glossary import Entry
from lessons.reference.passages import Passage
from lessons.reference.search import Found, Hit, Text
from lessons.reference.words import proper_names
from tutor.chat.coach import LIMITS
from tutor.chat.context import Context
from tutor.chat.quoting import link_to, quote

_CANDIDATES = 8
# A second passage is quoted if it scores at least this share of the first.
_NEARLY_AS_GOOD = 0.6
_WORTH_ADDING = 0.4
_MOST_QUOTED = 3
_ASKS_WHAT_IT_IS = re.compile(
    r"(?is)^(?!.*\b(?:why|how|when|where|who|should|can|will|if|ok|okay|differen\w+)\b)"
)


def answer(question: str, found: Found, context: Context) -> str:
    """Empty if the course has none."""
    if not _is_covered(question, found, context):
        return ""
    ranked = list(_quotable(found, context))
    passages = [hit for hit in ranked if isinstance(hit.text, Passage)]
    if not found.other_words and len(found.named) <= 2:
        teaching = [hit for hit in passages if _defines(hit.text, found.named)]
        fitting = [hit for hit in passages if hit.coverage > 0.9]
        is_plain = len(found.named) == 1 and _ASKS_WHAT_IT_IS.match(question)
        beside = [hit for hit in teaching if _is_local(hit, context)] if is_plain else fitting
        chosen = [*found.named, *(hit.text for hit in beside[:1])]
        if not is_plain and ranked and ranked[0].text not in chosen:
            chosen = [ranked[0].text, *chosen][:_MOST_QUOTED]
    else:
        chosen = _best_of(ranked, found, context)
    return "\n\n".join(filter(None, (quote(text, context) for text in chosen)))


def _best_of(ranked: list[Hit], found: Found, context: Context) -> list[Text]:
    """The best two, with an entry and a passage of this lesson among them where those fit."""
    top = ranked[0].score if ranked else 0
    chosen = [hit.text for hit in ranked[:2] if hit.score >= top * _NEARLY_AS_GOOD]
    local = [hit for hit in ranked if isinstance(hit.text, Passage) and _is_local(hit, context)]
    if not any(hit.text in chosen for hit in local):
        chosen += [hit.text for hit in local[:1] if _is_worth_adding(hit, top)]
    if not any(entry in chosen for entry in found.named):
        is_the_subject = len(found.other_words) <= 2
        named = found.named if is_the_subject else [h.text for h in ranked if h.text in found.named]
        chosen = [*named[:1], *chosen] if is_the_subject else [*chosen, *named[:1]]
    return chosen[:_MOST_QUOTED]


def _is_worth_adding(hit: Hit, top: float) -> bool:
    return hit.score >= top * _WORTH_ADDING and hit.words_matched > 1 and hit.coverage > 0.4


def _defines(text: Text, entries: list[Entry]) -> bool:
    """Pages put a term in bold where they introduce it."""
    names = "|".join(re.escape(each.strip("`")) for entry in entries for each in entry.spellings)
    return bool(re.search(rf"(?i)(?<=[ (])\*+`?(?:{names})s?`?\*", text.text))


def _is_local(hit: Hit, context: Context) -> bool:
    return (hit.text.lesson if isinstance(hit.text, Entry) else hit.text.slug) == context.slug


def more(question: str, found: Found, context: Context) -> str:
    """The best that this chat has not had yet."""
    if not _is_covered(question, found, context):
        return ""
    said = "".join(message.reply for message in context.history)
    good = (hit for hit in _quotable(found, context) if hit.score > found.hits[0].score / 3)
    return next((each for hit in good if (each := quote(hit.text, context)) not in said), "")


def no_answer(found: Found, context: Context, what: str = "no answer to that") -> str:
    ranked = [hit.text for hit in found.hits if isinstance(hit.text, Entry)]
    taught_here = [each for each in context.course.glossary.entries if each.lesson == context.slug]
    nearest = ", ".join(map(link_to, (ranked or found.named or taught_here)[:3]))
    return (
        f"I found {what} in the course. {LIMITS}: I search the course's English text and read "
        "your last run. Try other words, or ask me what is wrong with your program.\n\n"
    ) + (f"The nearest entries: {nearest}." if nearest else "Or browse the [glossary](/glossary/).")


def _is_covered(question: str, found: Found, context: Context) -> bool:
    if found.named and not found.other_words:
        return True
    if _is_off_topic(found, context):
        return False
    best, unknown = found.hits[:3], set(found.unknown_words)
    if not unknown:
        is_on_topic = found.named or any(_is_local(hit, context) for hit in best)
        return any(hit.coverage >= (0.25 if is_on_topic else 0.6) for hit in best)
    # A name that the course never uses, such as Docker, is what the question is about.
    names = proper_names(question) | {word for word in unknown if "_" in word}
    is_near = any(_is_local(hit, context) and hit.words_matched > len(unknown) for hit in best)
    enough = 0.65 if unknown & names else 0.25 if is_near else 0.5
    return any(hit.coverage >= enough for hit in best)


def _is_off_topic(found: Found, context: Context) -> bool:
    """An example may be on any subject, and the course does not teach that subject."""
    if found.named or not found.example_words:
        return False
    share = len([*found.example_words, *found.unknown_words]) / len(found.other_words)
    # With other words beside them, they may be how a learner points at this page's example.
    is_near = any(_is_local(hit, context) for hit in found.hits[:3])
    return share == 1 or (share >= 0.5 and not is_near)


def _quotable(found: Found, context: Context) -> Iterator[Hit]:
    return (hit for hit in found.hits[:_CANDIDATES] if quote(hit.text, context))
