"""Groups the history into exchanges, and asks for the summary at the end of the old turns."""

import anthropic
from shop import TOOLS, run_tools, text_of

client = anthropic.Anthropic(timeout=20)
AGENT = {"model": "claude-haiku-4-5", "system": "You help a shop's customers.", "tools": TOOLS}
TOO_LONG = "Sorry, that is too much for me at once. Please ask for one thing at a time."


class DoesNotFit(Exception):
    pass


def tokens(messages):
    return client.messages.count_tokens(**AGENT, messages=messages).input_tokens


def compact(messages):
    exchanges = []
    for message in messages:
        if message["role"] == "user" and type(message["content"]) is str:
            exchanges.append([])
        exchanges[-1].append(message)
    old = []
    while len(exchanges) > 1 and tokens(sum(exchanges, [])) > 800:
        old += exchanges.pop(0)
    if old:
        ask = {"role": "user", "content": "Summarize our conversation so far, briefly."}
        gist = client.messages.create(
            **AGENT, max_tokens=150, tool_choice={"type": "none"}, messages=[*old, ask]
        )
        messages = [
            {"role": "user", "content": f"<summary>{text_of(gist)}</summary>"},
            {"role": "assistant", "content": [{"type": "text", "text": "Understood."}]},
            *sum(exchanges, []),
        ]
    if tokens(messages) > 1500:
        raise DoesNotFit
    return messages


def send(history, question):
    messages = history + [{"role": "user", "content": question}]
    for _ in range(8):
        try:
            if tokens(messages) > 1500:
                messages = compact(messages)
        except DoesNotFit:
            return TOO_LONG, history
        response = client.messages.create(**AGENT, max_tokens=400, messages=messages)
        blocks = [block.model_dump(exclude_none=True) for block in response.content]
        messages = messages + [{"role": "assistant", "content": blocks}]
        if not (results := run_tools(response)):
            return text_of(response), messages
        messages.append({"role": "user", "content": results})
    return "Sorry, I could not finish that.", history


QUESTIONS = [
    "Please leave my parcels in the shed.",
    *(f"Where is order {number}?" for number in (1, 4, 8)),
    "Where will you leave my parcels?",
]
history = []
for question in QUESTIONS:
    answer, history = send(history, question)
    print(f"Customer: {question}\nAgent: {answer}")
