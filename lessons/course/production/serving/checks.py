from functools import cache
from itertools import count

from track.order_cases import asking, call, code_word, hide_order, script
from track.served_chats import (
    ROUTE,
    caller,
    expect_history,
    expect_status,
    expect_valid,
    has_an_app,
    play,
)

from lessons.lab.api import Fault, Refusal, Span, Waterfall, check, expect, picture, prepare, say

LIMIT, WINDOW, MAX_LENGTH = 3, 60, 500
# The model's first words come within 0.7 s. This keeps it writing until after 1.2 s.
LONG_WORD = "-".join(["and-so-on"] * 28)
SEPARATE = "A chat belongs to one customer, and two customers may choose the same id."
FREE = "A chat is free again once its response has ended, however it ended."
WHOLE = "A history keeps every message whose reply was whole, and no other."


@prepare
def hide_customers(lab):
    # The last two are such as 4444 and 44444, for `keeps_chats_apart`.
    digit = lab.random.randint(1, 9)
    for id in [*lab.random.sample(range(100, 1000), 5), digit * 1111, digit * 11111]:
        lab.hide("customers", id=id, email=f"customer{id}@example.com")
    hide_order(lab, customer_id=lab.hidden("customers")[0]["id"])


@cache
def customers(lab):
    return [row["id"] for row in lab.hidden("customers")]


def talker(lab):
    """A model that takes over a second, and words every reply differently."""
    word, numbers = code_word(lab), count()
    return lambda chat: say(f"Reply {word}{next(numbers)}:\n\n“{LONG_WORD}” ends here.")


@cache
def first_visit(lab):
    """One message alone, and later three at once, in chats that share a customer or an id."""
    expect(
        lab.program.probe(has_an_app),
        "Your program has no FastAPI application named `app` at its top level.",
        hint="`uvicorn main:app` looks for that name.",
    )
    one, two = customers(lab)[:2]
    order, words = lab.hidden("orders")[0], talker(lab)
    chat, longest = code_word(lab), f" <b>  {code_word(lab)}".ljust(MAX_LENGTH - 1, "é") + "\n"
    visit = {
        "first": caller(lab, one, chat, message=f"Where is order {order['id']}?"),
        "other customer": caller(lab, two, chat, at=5, message=longest),
        "other chat": caller(lab, one, chat.upper(), at=5, message="§"),
        "next": caller(lab, one, chat, at=5),
        "too soon": caller(lab, two, chat, at=5.1),
        "still too soon": caller(lab, two, chat, at=5.9),
    }

    def model(chat):
        is_asked = chat.question.endswith(visit["first"].message) and not chat.results
        return asking(call("lookup_order", order)) if is_asked else words(chat)

    play(lab, model, *visit.values())
    return visit


@cache
def answered(lab):
    """The messages of one chat that were answered. Later checks carry it on, so it grows long."""
    return [first_visit(lab)["first"], first_visit(lab)["next"]]


def in_the_long_chat(lab, **how):
    plan = answered(lab)[0].plan
    return caller(lab, plan["who"], plan["chat"], **how)


@check
def streams(lab):
    """The reply comes as events, while the model is writing it"""
    first = first_visit(lab)["first"]
    expect_status(first, 200, "a sound message", "Compare the route with the assignment's.")
    kind = first.headers.get("content-type", "")
    expect(
        kind.startswith("text/event-stream") and first.data[-1:] == [{"done": True}],
        f"The response's type is `{kind:.60}`, and it ends with `{first.raw[-80:]!r}`. The type "
        '`text/event-stream` and a last event of `{"done": true}` were expected.',
        hint="Each event is `data: `, then JSON on one line, then an empty line.",
        at=ROUTE,
    )
    written = "".join(each.reply.text for each in first.attempts if each.reply)
    expect(
        written and first.text == written and all("text" in data for data in first.data[:-1]),
        f"The model wrote `{written!r:.100}`, and the events before the last were "
        f"`{first.data[:-1]!r:.200}`.",
        hint="Send each piece once and unchanged, under the key `text`.",
        at=ROUTE,
    )
    began, ended = first.events[0][0], first.events[-1][0]
    expect(
        ended - began > 0.5,
        f"The caller saw nothing for {began:.1f} s, and then the whole reply. The model had been "
        "writing for a second by then.",
        hint="Pass each piece on as it arrives.",
        at=ROUTE,
    )


@check
def knows_the_caller(lab):
    """The token says who the customer is, and a request that is not sound is refused"""
    first, order = first_visit(lab)["first"], lab.hidden("orders")[0]
    expect(
        any(order["item"] in each.text for each in first.attempts[-1].chat.results),
        f"The owner of order {order['id']} asked about it, and the agent's tool did not find it.",
        hint="The agent needs the id of the customer whose token came with the request.",
        at=ROUTE,
    )
    who = customers(lab)[2]
    refused = {
        "no token": (401, caller(lab, None, "help")),
        "a token that nobody has": (401, caller(lab, code_word(lab), "help")),
        "a customer's id as its token": (401, caller(lab, str(who), "help")),
        "no message": (422, caller(lab, who, "help", body={})),
        "an empty message": (422, caller(lab, who, "help", body={"message": ""})),
        "a number as its message": (422, caller(lab, who, "help", body={"message": 7})),
        "501 characters": (422, caller(lab, who, "help", message="x" * (MAX_LENGTH + 1))),
    }
    play(lab, talker(lab), *(each for _, each in refused.values()))
    for what, (status, each) in refused.items():
        hint = "Test the token and the body before the response begins."
        expect_status(each, status, f"a request with {what}", hint)


@check
def keeps_chats_apart(lab):
    """Each chat has its own history, and no caller waits for another"""
    visit = first_visit(lab)
    for name, what in (
        ("other customer", "another customer's message, of 500 characters, under the same chat id"),
        ("other chat", "a message of one character in a customer's second chat"),
    ):
        each = visit[name]
        expect_status(each, 200, what, SEPARATE)
        expect_history(each, [], what, SEPARATE)
    for each in (visit["other customer"], visit["other chat"], visit["next"]):
        delay = each.attempts[0].at - each.sent_at if each.attempts else 0
        expect(
            delay < 0.2,
            f"Three chats got a message at once, and one waited {delay:.1f} s for its turn.",
            hint="Only two messages in the same chat get in each other's way.",
            at=ROUTE,
        )
    # Written with nothing between them, in either order, the two pairs of ids are the same text.
    one, two = customers(lab)[5:]
    digit = str(one)[0]
    earlier, later = caller(lab, one, digit * 2), caller(lab, two, digit, at=5)
    play(lab, script(say("Certainly.")), earlier, later)
    what = f"customer {two}'s first message in chat `{digit}`, after {one}'s in chat `{digit * 2}`"
    hint = "No two chats may have the same key, whatever their customers and their ids."
    expect_status(later, 200, what, hint)
    expect_history(later, [], what, hint)


@check
def takes_one_message_at_a_time(lab):
    """A chat takes one message at a time, and remembers those that were answered"""
    visit = first_visit(lab)
    hint = "A chat is busy from the moment that a message is accepted until its response ends."
    expect_status(visit["too soon"], 409, "a second message during a chat's reply", hint)
    what = "a third message during the same reply, after the second had been refused,"
    expect_status(visit["still too soon"], 409, what, hint)
    what = "a chat's next message, sent from another device"
    expect_status(visit["next"], 200, what, FREE)
    hint = "Keep the list that the agent added to, under the customer and the chat's id."
    expect_history(visit["next"], [visit["first"]], what, hint)
    expect(
        any(turn.results for turn in visit["next"].attempts[0].chat.turns),
        f"For {what}, the history had lost the first reply's call and its result.",
        hint=hint,
        at=ROUTE,
    )


@check
def stops_for_a_hang_up(lab):
    """When a caller hangs up, the model is stopped and the chat is as it was"""
    before = in_the_long_chat(lab, at=WINDOW)
    early = in_the_long_chat(lab, at=2 * WINDOW + 5, patience=0.1)
    late = in_the_long_chat(lab, at=2 * WINDOW + 10, patience=0.9)
    after = in_the_long_chat(lab, at=2 * WINDOW + 15)
    expect_valid(play(lab, talker(lab), before, early, late, after))
    what = "a chat's third message, a minute later"
    expect_status(before, 200, what, FREE)
    expect_history(before, answered(lab), what, WHOLE)
    for each, when in ((early, "before the first words"), (late, "in the middle of a reply")):
        what = "a message after a hang-up" if each is late else "a caller who then hung up"
        expect(each.attempts, f"The model was not asked for {what}.", hint=FREE, at=ROUTE)
        expect(
            len(each.attempts) == 1 and each.attempts[0].was_abandoned,
            f"A caller hung up {when}. Your app let the model write on to the end, at your cost.",
            hint="FastAPI cancels the code that makes the response. It does not cancel a task "
            "that you started beside it.",
            at=ROUTE,
        )
    expect_status(after, 200, "a message after a hang-up", FREE)
    hint = f"{WHOLE} The agent changes the list that it is given."
    expect_history(after, [*answered(lab), before], "a message after two hang-ups", hint)
    answered(lab).extend([before, after])


@check
def reports_a_failure(lab):
    """When the provider fails, the caller is told, and learns nothing internal"""
    broken, refused, after = (in_the_long_chat(lab, at=at) for at in (WINDOW, 0, 0))
    secret = code_word(lab)
    expect_valid(play(lab, talker(lab), broken, faults=[Fault(kind="broken_stream")]))
    play(lab, script(Refusal(f"The key of {secret} has expired.", status=401)), refused)
    for each, what in ((broken, "stream broke"), (refused, "request was refused by the provider")):
        hint = f"Catch every `anthropic.APIError` around the agent's stream. {FREE}"
        expect_status(each, 200, f"a message whose {what}", hint)
        keys = [key for data in each.data for key in data if key != "text"]
        expect(
            keys == ["error"] and each.data[-1].get("error"),
            f"For a message whose {what}, the response ended with `{each.raw[-100:]!r}`. One "
            "`error` event was expected, and no `done`.",
            hint="The status has gone out already, so only the last event can say how it ended.",
            at=ROUTE,
        )
    expect(
        secret not in f"{refused.raw}{refused.headers}",
        f"The caller was shown the provider's own error: `{refused.raw:.200}`.",
        hint="Its text can name your account. Send words of your own.",
        at=ROUTE,
    )
    expect_valid(play(lab, talker(lab), after))
    expect_status(after, 200, "a message after a failure", FREE)
    expect_history(after, answered(lab), "a message after two failures", WHOLE)


@check
def limits_each_customer(lab):
    """A customer gets three messages in any 60 s, over all their chats and devices"""
    (who, other), second = customers(lab)[3:5], lab.random.randint(10, 30)
    refused_at = second + lab.random.randint(5, 15) + 0.6
    plan = [
        (422, "a request with no message", caller(lab, who, "a", body={})),
        (200, "their first message, on which they hung up", caller(lab, who, "a", patience=0.1)),
        (200, "their second message", caller(lab, who, "a", at=second)),
        (409, "a message to a busy chat", caller(lab, who, "a", at=second + 0.1)),
        (200, "their third message", caller(lab, who, "b", at=second + 1)),
        (429, "their fourth message", caller(lab, who, "c", at=refused_at)),
        (200, "another customer's message", caller(lab, other, "c", at=refused_at + 1)),
        (429, "their fourth message", caller(lab, who, "c", at=WINDOW - 0.5)),
        (200, "their fourth message", caller(lab, who, "c", at=WINDOW + 0.5)),
        (429, "their fifth message", caller(lab, who, "d", at=WINDOW + 3.6)),
    ]
    # The check before this one has just sent that customer's three messages.
    after_failures = in_the_long_chat(lab)
    play(lab, script(say("Certainly.")), after_failures, *(each for _, _, each in plan))
    accepted = []
    for status, what, each in plan:
        times = ", ".join(f"{at:g} s" for at in accepted) or "none"
        hint = (
            f"The customer's messages that had been accepted by then: {times}. Only those count, "
            f"each for {WINDOW} s, whichever chat or token they came by."
        )
        expect_status(each, status, f"{what}, {each.at:g} s into a customer's visit,", hint)
        if status == 429:
            wait = accepted[-LIMIT] + WINDOW - each.at
            seen = each.headers.get("retry-after")
            expect(
                seen == str(int(wait) + 1),
                f"A 429 came {wait:.1f} s before the customer could write again. Its `Retry-After` "
                f"was `{seen!s:.40}`, where `{int(wait) + 1}` was expected.",
                hint="Count to when the oldest of the three stops counting, and round up.",
                at=("429", *ROUTE),
            )
        elif status == 200 and each.plan["who"] == who:
            accepted.append(each.at)
    what = "a customer's fourth message in a minute, after two on which the provider failed,"
    expect_status(after_failures, 429, what, "An accepted message counts, however it ends.")


@picture
def callers_side_by_side(lab):
    spans = [
        Span(
            name=f"{name}: {each.status}",
            start=each.at,
            end=each.at + (each.events[-1][0] if each.events else 0),
            is_error=each.status != 200,
        )
        for name, each in first_visit(lab).items()
    ]
    yield Waterfall(title="Six of the check's messages, from request to last event", spans=spans)
