from concurrent.futures import ThreadPoolExecutor

import anthropic
import desks

DRAFTS = 2


def route(message):
    """The desks that the message needs, or none if one agent should take it."""
    try:
        reply = desks.ask(desks.ROUTER, message)
    except anthropic.APIError:
        return []
    names = [name.strip().lower() for name in reply.split(",")]
    if not all(name in desks.NOTES for name in names):
        return []
    return list(dict.fromkeys(names))


def write_part(desk, message):
    """A draft that has passed its review, or a hand-over."""
    text = message
    for _ in range(DRAFTS):
        try:
            draft = desks.ask(desks.writer(desk), text)
            review = desks.ask(desks.reviewer(desk), draft)
        except anthropic.APIError:
            break
        if review.strip() == "OK":
            return draft
        text = f"{message}\n\nYour draft: {draft}\n\nWrite it again, and mend this: {review}"
    return desks.hand_over(desk)


def answer(message):
    names = route(message)
    if not names:
        return desks.one_agent(message)
    with ThreadPoolExecutor(len(names)) as pool:
        return "\n\n".join(pool.map(lambda desk: write_part(desk, message), names))
