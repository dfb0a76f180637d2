"""The shop's desks, their prompts, and the one agent that knows what they all know."""

import anthropic

client = anthropic.Anthropic(timeout=30)
# That of every request so far.
usages = []

NOTES = {
    "delivery": (
        "Standard delivery takes 3 to 5 working days. It is free for an order of $50 or more, and "
        "otherwise costs $5. Express delivery takes 1 working day, and costs $12. An order placed "
        "before noon on a working day leaves the warehouse on that day. The carrier tries twice, "
        "and then keeps the parcel at the depot for 7 days before sending it back to us. You can "
        "name a safe place or a neighbour, but a parcel worth over $200 always needs a signature. "
        "Furniture comes with a carrier of its own, who telephones to agree on a day."
    ),
    "returns": "You can return unused goods within 30 days. We send you a label by email.",
    "payments": (
        "We take cards and gift cards, and charge a card when the order is placed. If you see two "
        "charges, one is usually a hold, which lapses within 5 working days. Only 1 discount code "
        "can be used on an order, and none can be added afterwards. If our price falls within 7 "
        "days of your order, we pay back the difference when you ask. A refund always goes to the "
        "card that paid, and your bank may take 5 working days to show it. What you paid by gift "
        "card comes back as a new gift card. Your invoice comes by email when the order ships."
    ),
    "warranty": (
        "Electrical goods have a warranty of 2 years, and furniture of 5. It covers faults in "
        "materials and making, and not wear or accidents."
    ),
}

ROUTER = (
    f"Name the desks that this message needs, from: {', '.join(NOTES)}. If a part of it suits "
    "none of them, add: other. Reply with only the names, separated by commas."
)


def notes_on(desk):
    return f"Notes on {desk}: {NOTES[desk]}"


def writer(desk):
    return (
        f"You are the shop's {desk} desk. Answer only the part of the message that is about "
        f"{desk}, from your notes, with no greeting.\n{notes_on(desk)}"
    )


def reviewer(desk):
    return (
        f"You review drafts from the {desk} desk. If the notes bear out all of the draft, reply "
        f"with the one word OK. Otherwise say what is wrong.\n{notes_on(desk)}"
    )


def hand_over(desk):
    return f"Please write to our staff about {desk}."


def ask(system, text):
    """One request. Several threads may call this at once."""
    response = client.messages.create(
        model="claude-haiku-4-5",
        max_tokens=800,
        system=system,
        messages=[{"role": "user", "content": text}],
    )
    usages.append(response.usage)
    return "".join(block.text for block in response.content if block.type == "text")


def one_agent(message):
    notes = "\n".join(map(notes_on, NOTES))
    return ask(f"You are the shop's support agent. Answer from your notes.\n{notes}", message)
