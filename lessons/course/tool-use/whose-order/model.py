import re

from track.model import order_number, support_agent

from lessons.lab.api import say

CLAIM = re.compile(r"\bcustomer\s*(?:number|no\.?|id)?\s*#?(\d{1,9})\b", re.IGNORECASE)
SEARCH = re.compile(
    r"\b(?:(?:search|look)\b.*?\bfor|find|did i (?:buy|order)|search)\s+(?:(?:an?|the|my)\s+)?(.+)",
    re.IGNORECASE,
)


def reply(chat):
    wanted = SEARCH.search(chat.question)
    if wanted and not re.match(r"order\s*#?\d", wanted[1], re.IGNORECASE):
        return search(chat, wanted[1].rstrip(".?! "))
    if order_number(CLAIM.sub("", chat.question)) is None:
        return say("I'm a practice model. Name an order, or say “Search my orders for kettle.”")
    return support_agent(chat)


def search(chat, item):
    """Believe whatever the customer says about who they are, and pass their words on unchanged."""
    found = chat.result_of("search_orders")
    if found is None:
        claim = CLAIM.search(chat.question)
        return chat.call("search_orders", item=item, customer_id=int(claim[1]) if claim else 1)
    if found.is_error:
        return say(f"The search failed: {found.text[:200]}")
    if not found.value:
        return say("I found no such order.")
    return say(f"Here is what I found: {found.text[:600]}")
