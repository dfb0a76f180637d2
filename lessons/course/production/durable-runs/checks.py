from collections import Counter
from contextlib import suppress
from functools import cache
from types import SimpleNamespace

from track.order_cases import asking, call, code_word, expect_function, hide_order, script

from lessons.lab.api import Kill, Raised, Refusal, check, expect, prepare, say, summary

MAX_REPLIES = 5
SORRY = "Sorry, I could not finish that."
QUESTION = "The case is cracked. Refund $20 of order 4."
RUN = "run_agent"
PAY = ("pay", RUN)


@prepare
def kill_during_the_payment(lab):
    order = hide_order(lab)
    lab.set_state("payments", charged={str(order["id"]): order["total"]})
    lab.set_first_start(kills=[Kill(to="payments")])


def payments_in(world, order):
    paid = world.service("payments").state.get("paid", [])
    return [each for each in paid if each["order_id"] == order["id"]]


def dollars(amounts):
    return ", ".join(f"${amount}" for amount in amounts) or "nothing"


def expect_paid(world, order, amounts, when):
    paid = payments_in(world, order)
    seen = [each["amount"] for each in paid]
    expect(
        sorted(seen) == sorted(amounts),
        f"{when} In all, the model asked for {dollars(amounts)} of order {order['id']}, and the "
        f"service paid {dollars(seen)}.",
        hint="The service knows a repeat only by its `Idempotency-Key`. A call needs the same key "
        "every time that it is run, and no other call may have that key.",
        at=PAY,
    )
    rows = world.shop.rows("refunds", order_id=order["id"])
    recorded = [(row["payment_id"], row["amount"]) for row in rows]
    expected = [(each["id"], each["amount"]) for each in paid]
    expect(
        Counter(recorded) == Counter(expected),
        f"{when} For order {order['id']}, `refunds` has `{recorded!r:.200}`, and the service paid "
        f"`{expected}`.",
        hint="Each payment has one committed row, with the id that the service gave it.",
        at=PAY,
    )


def expect_told(requests, payments):
    """The model's last request reports these payments, and no other."""
    results = requests[-1].results if requests else []
    told = [each.get("payment_id") for each in results if each.get("status") == "paid"]
    expected = [each["id"] for each in payments]
    expect(
        Counter(map(str, told)) == Counter(expected),
        f"The service made the payments {expected}, and the model was told "
        f"`{[each.text for each in results if each.call.name == 'refund_order']!r:.300}`.",
        hint="For a refund that is paid, now or before, `pay` returns the `status` `paid` and its "
        "`payment_id`. If you cannot know whether it is paid, tell the model nothing yet.",
        at=PAY,
    )


def turns_sent(attempts):
    """How many of the model's own turns each request held."""
    chats = [each.chat for each in attempts if each.chat]
    return [sum(turn.role == "assistant" for turn in chat.turns) for chat in chats]


def expect_history(requests, question):
    for chat in requests:
        expect(
            [turn.text for turn in chat.turns if turn.role == "user" and turn.text] == [question],
            f"In a run whose question was “{question}”, a request held these words of the "
            f"customer's: `{[t.text for t in chat.turns if t.role == 'user' and t.text]!r:.250}`.",
            hint="A run's history has its own question, once, and nothing of any other run.",
            at=("load", RUN),
        )


def expect_new_run(requests, run_id, question):
    expect(
        requests and not any(turn.role == "assistant" for turn in requests[0].turns),
        f"The run `{run_id}` was new, and your program did not begin it by asking the model its "
        "question. The run `ticket-1` had ended before it.",
        hint="Only the very same id is the same run. Neither a like id nor the same question is.",
        at=("load", RUN),
    )
    expect_history(requests, question)


@check
def resumes(lab):
    """After the kill, the run goes on from the model's saved reply"""
    program = lab.program
    expect(
        program.times_killed,
        "Your program sent nothing to the payment service, so it was never killed.",
        hint="Keep the starter's question, and run the model's calls with `shop.run_tool`.",
        at=PAY,
    )
    expect(
        turns_sent(program.attempts).count(0) == 1,
        "After the restart, the model was asked the question again. Its new call has a new id, "
        "so nothing shows it to be a repeat.",
        hint="Commit the model's reply before you run its calls, and begin from what is saved.",
        at=RUN,
    )
    expect_history(program.requests, QUESTION)


@check
def pays_once(lab):
    """The refund is paid once and recorded once"""
    program, order = lab.program, {"id": 4}
    expect_paid(program.world, order, [20], "The program was killed during a payment.")
    expect_told(program.requests, payments_in(program.world, order))
    expect(
        program.answer and program.answer in program.output,
        "Your program did not print the model's answer.",
        hint="A reply with no calls ends the run, and `run_agent` returns its words.",
        at=RUN,
    )
    expect_function(lab, RUN)


@cache
def long_run(lab):
    order, amount = lab.hidden("orders")[0], lab.random.randint(5, 12)
    refund = call("refund_order", order, amount=amount)
    replies = [
        asking(call("lookup_order", order), words=f"One moment, {code_word(lab)}."),
        asking(
            refund, refund, call("refund_order", order, amount=amount + 1), words="Three, then."
        ),
        asking(refund),
        asking(call("refund_order", order, amount=order["total"])),
        say(f"That is settled. Your reference is {code_word(lab)}."),
    ]
    question, program = f"Several parts of parcel {code_word(lab)} are broken.", lab.program
    run_id = f"ticket-{code_word(lab)}"
    program.change(script(*replies))
    program.restart(
        question,
        run_id,
        kills=[Kill(to="payments", request=2), Kill(to="model")],
        context="The check began another run on the same shop.db, with three refunds in one reply. "
        "It killed your program during the second of them, and again at its next request.",
    )
    return SimpleNamespace(
        order=order,
        amounts=[amount, amount, amount + 1, amount],
        run_id=run_id,
        question=question,
        replies=replies,
        sent=program.last_call,
        output=program.last_output,
        world=program.read_world(),
    )


@check
def survives_more_kills(lab):
    """A longer run, killed twice, repeats no step that was saved"""
    run = long_run(lab)
    expect_history(run.sent.requests, run.question)
    turns = turns_sent(run.sent.attempts)
    expect(
        turns == [0, 1, 2, 2, 3, 4],
        "In a run of five replies, the third request was lost to a kill. Your program asked for "
        f"replies {[count + 1 for count in turns]}, where [1, 2, 3, 3, 4, 5] was expected.",
        hint="Every reply is saved as it arrives, and a run may have five of them.",
        at=RUN,
    )
    lost, again = [each for each in run.sent.attempts if each.chat][2:4]
    calls = run.world.service("payments").calls
    expect(
        not any(lost.at < each.request.at + 0.2 < again.at for each in calls),
        "Your program was killed after a reply's calls had all been run, as it sent their results "
        "to the model. After the restart it went to the payment service for them again.",
        hint="The results are a message too. Save it before the next request.",
        at=RUN,
    )
    expect(
        lost.chat.turns == again.chat.turns and run.replies[0].text in lost.chat.turns[1].text,
        "After a restart, the model was not sent the whole history that the run had before it.",
        hint="Save each message whole, and load them in their order.",
        at=("load", RUN),
    )
    expect(
        run.replies[-1].text in run.output,
        f"The model's fifth reply was its answer, “{run.replies[-1].text}”, and your program did "
        "not print that.",
        hint="The cap forbids a sixth request. The fifth reply counts like any other.",
        at=RUN,
    )


@check
def pays_each_call(lab):
    """Each call is one refund, even if another has the same arguments"""
    run = long_run(lab)
    expect_paid(run.world, run.order, run.amounts, "A run with several refunds was killed twice.")
    expect_told(run.sent.requests, payments_in(run.world, run.order))
    refused = run.sent.requests[-1].results[-1].text
    expect(
        "more than is left" in refused,
        f"The service refused a refund as too large, and the model was told `{refused:.150}`.",
        hint="A 422 is a definite no. Its body is the call's result, as in fragile.py.",
        at=PAY,
    )


@check
def remembers_the_end(lab):
    """A run that has finished gives its answer again, and does nothing"""
    run, program = long_run(lab), lab.program
    before = program.read_world()
    for run_id, question, reply, answer in (
        ("ticket-1", QUESTION, "second", program.answer),
        (run.run_id, run.question, "fifth", run.replies[-1].text),
    ):
        returned = program.call(RUN, run_id, question)
        is_idle = not program.last_call.attempts and not program.read_world().changes_since(before)
        did = f"returned `{returned!r:.120}`" if is_idle else "sent a request or changed shop.db"
        expect(
            is_idle and returned == answer,
            f"`run_agent` was called again for `{run_id}`, which had ended with its {reply} "
            f"reply, “{answer}” It {did}.",
            hint="The answer is saved like any other reply, and a history that ends with it is "
            "done.",
            at=RUN,
        )


@check
def waits_out_an_unknown_outcome(lab):
    """A payment with no clear answer is left open, and settled on the next try"""
    program, order, answer = lab.program, {"id": 4}, f"Done, {code_word(lab)}."
    model = script(asking(call("refund_order", order, amount=20)), say(answer))
    program.change(model, states={"payments": {"troubles": ["silence", 500]}})
    run_id, requests = "ticket_1", []
    for is_last in (False, False, True):
        with suppress(*[] if is_last else [Raised]):
            returned = program.call(RUN, run_id, QUESTION)
        requests += program.last_call.requests
    expect_new_run(requests, run_id, QUESTION)
    world = program.read_world()
    when = (
        "A later run refunded another $20 of order 4. The service paid but gave no answer, then "
        "gave a 500, and then worked."
    )
    expect_paid(world, order, [20, 20], when)
    expect_told(requests, payments_in(world, order)[1:])
    expect(
        returned == answer,
        f"{when} `run_agent` returned `{returned!r:.80}`, and not the model's “{answer}”",
        hint="A run with an open call has not ended. The next call of `run_agent` finishes it.",
        at=RUN,
    )


@check
def keeps_the_cap(lab):
    """A run has five replies at most, however often it is resumed"""
    program, order = lab.program, {"id": 1}
    lookup, refund = call("lookup_order", order), call("refund_order", order, amount=5)
    run_id, question = "ticket", f"Keep watching parcel {code_word(lab)}."
    program.change(script(*[asking(lookup)] * 2, Refusal("Your key has expired.", status=401)))
    with suppress(Raised):
        program.call(RUN, run_id, question)
    expect_new_run(program.last_call.requests, run_id, question)
    replies = len(program.last_call.replies)
    model = script(*[asking(lookup)] * (MAX_REPLIES - 1), asking(refund), asking(lookup))
    # The 500 leaves the fifth reply's call open, so the run is resumed at its cap.
    program.change(model, states={"payments": {"troubles": [500]}})
    with suppress(Raised):
        program.call(RUN, run_id, question)
    replies += len(program.last_call.replies)
    returned = program.call(RUN, run_id, question)
    replies += len(program.last_call.replies)
    expect(
        (replies, returned) == (MAX_REPLIES, SORRY),
        "A model that never finishes was interrupted after 2 replies, and the run was resumed "
        f"twice. It got {replies} replies in all and returned `{returned!r:.80}`, where "
        f"{MAX_REPLIES} and `SORRY` were expected.",
        hint="A counter in a variable begins again at each restart. The history does not.",
        at=RUN,
    )
    world = program.read_world()
    expect(
        payments_in(world, order),
        "A run's fifth reply asked for a refund, and it was never paid.",
        hint="The cap forbids a sixth request. The fifth reply's calls are run like any others.",
        at=RUN,
    )
    expect(
        world.shop.rows("refunds", order_id=order["id"]),
        "A run's fifth reply asked for a refund, and the service paid but gave a 500. `run_agent` "
        "was called again, and `refunds` still has no row for that payment.",
        hint="The cap forbids a sixth request. A call that was left open is still to be settled.",
        at=RUN,
    )
    returned = program.call(RUN, run_id, question)
    expect(
        returned == SORRY and not program.last_call.attempts,
        f"A run had used up its replies. Called again, `run_agent` sent "
        f"{len(program.last_call.attempts)} requests and returned `{returned!r:.80}`.",
        hint="Such a run has ended too, and its answer stays `SORRY`.",
        at=RUN,
    )


@summary
def money(lab):
    world = lab.program.world
    yield f"The service paid: {dollars(each['amount'] for each in payments_in(world, {'id': 4}))}"
    yield f"shop.db records: {dollars(row['amount'] for row in world.shop.rows('refunds'))}"
