"""Sends callers to a program's `app`, and says what each of them got."""

from itertools import zip_longest
from types import SimpleNamespace

from track.order_cases import code_word

from lessons.lab.api import expect

ROUTE = ("@app.post", "app")


def has_an_app(program):
    from fastapi import FastAPI

    return isinstance(getattr(program, "app", None), FastAPI)


def play_callers(program, plans):
    import accounts
    import callers

    playing = []
    for plan in plans:
        who = plan["who"]
        token = accounts.sign_in(who) if isinstance(who, int) else who
        playing.append(
            callers.Caller(token, plan["chat"], plan["body"], plan["at"], plan["patience"])
        )
    callers.play(program.app, playing)
    return [
        {
            "status": each.status,
            "headers": each.headers,
            "raw": "".join(text for _, text in each.parts)[:5000],
            "events": each.events(),
            "crash": each.crash and f"{type(each.crash).__name__}: {each.crash}",
        }
        for each in playing
    ]


def caller(lab, who, chat, at=0, patience=None, **other):
    """`who` is a customer's id, who signs in anew; or a token as it is sent; or None."""
    message = other.get("message", f"Please help with {code_word(lab)}.")
    body = other.get("body", {"message": message})
    plan = {"who": who, "chat": chat, "body": body, "at": at, "patience": patience}
    return SimpleNamespace(plan=plan, message=message, at=at)


def play(lab, model, *callers, faults=()):
    """Gives each caller what it got, and the `attempts` that asked the model its message."""
    program = lab.program
    program.change(model, faults)
    began = program.seconds
    seen = program.probe(play_callers, [each.plan for each in callers])
    for each, got in zip(callers, seen, strict=True):
        vars(each).update(got, sent_at=began + each.at)
        each.data = [data if isinstance(data, dict) else {} for _, data in each.events]
        each.text = "".join(str(data.get("text", "")) for data in each.data)
        each.attempts = [
            attempt
            for attempt in program.last_call.attempts
            if attempt.chat and attempt.chat.question.endswith(each.message)
        ]
    return program.last_call


def expect_valid(sent):
    expect(
        all(attempt.chat for attempt in sent.attempts),
        "After several messages in one chat, the provider refused its history as not valid.",
        hint="Keep all of an answered message's turns. A result cannot be sent without its call.",
        at=ROUTE,
    )


def expect_status(each, status, what, hint):
    expect(
        not each.crash,
        f"On {what}, your app raised `{each.crash!s:.200}`.",
        hint=f"{hint} Once a response has begun, an exception cannot change its status.",
        at=ROUTE,
    )
    expect(
        each.status == status,
        f"Your app answered {what} with {each.status}, where {status} was expected.",
        hint=hint,
        at=ROUTE,
    )
    expect(
        bool(each.attempts) == (status == 200),
        f"Your app answered {what} with {status}, and the model was "
        f"{'' if each.attempts else 'not '}sent that message.",
        hint="An accepted message goes to the agent unchanged. A refused one costs nothing.",
        at=ROUTE,
    )


def expect_history(each, earlier, what, hint):
    """The model saw these messages, each with its reply, and then the caller's."""
    turns = each.attempts[0].chat.turns
    seen = [turn.text for turn in turns if turn.text]
    expected = [*(text for one in earlier for text in (one.message, one.text)), each.message]
    for number, (text, wanted) in enumerate(zip_longest(seen, expected), 1):
        expect(
            text == wanted,
            f"For {what}, the model was sent the wrong history. Counting messages and replies, "
            f"number {number} was {quoted(text)}, and should be {quoted(wanted)}.",
            hint=hint,
            at=ROUTE,
        )


def quoted(text):
    return "absent" if text is None else f"`{text[:60]!r}`"
