"""Orders, words and models that a learner has not seen."""

import string

from lessons.lab.api import Call, Refusal, Reply, expect


def code_word(lab):
    return "".join(lab.random.choices(string.ascii_lowercase, k=10))


def hide_order(lab, customer_id=1):
    return lab.hide(
        "orders",
        id=lab.random.randrange(100_000, 999_000, 100) + len(lab.hidden("orders")),
        customer_id=customer_id,
        item=code_word(lab).title(),
        total=lab.random.randint(70, 99),
        ordered="2026-03-01",
        status="shipped",
    )


def call(name, order, **arguments):
    return Call(name, {"order_id": order["id"], **arguments})


def asking(*calls, words=""):
    return Reply(words, calls)


def script(*replies):
    """A model that goes by how many of its turns it is sent, so it repeats any that it lacks."""

    def model(chat):
        taken = sum(turn.role == "assistant" for turn in chat.turns[chat.question_at :])
        reply = replies[min(taken, len(replies) - 1)]
        if isinstance(reply, Refusal):
            raise reply
        return reply

    return model


def expect_function(lab, name):
    expect(
        lab.program.defines(name),
        f"Your program has no `{name}` at its top level, so the check cannot try it.",
        hint="Keep the names that the assignment gives.",
    )


def sleep(program, seconds):
    """A probe that lets simulated time pass."""
    import time

    time.sleep(max(seconds, 0))


def slow_down_the_lookup(program, seconds):
    """A probe after which `lookup_order` in shop.py takes this long."""
    import time

    import shop

    lookup_order = shop.FUNCTIONS["lookup_order"]

    def slowly(*arguments, **named):
        time.sleep(seconds)
        return lookup_order(*arguments, **named)

    shop.FUNCTIONS["lookup_order"] = slowly
