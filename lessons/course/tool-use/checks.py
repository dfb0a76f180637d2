"""What the checks of the shop's lessons share."""

import string
from datetime import date, timedelta

from lessons.lab.api import Reply, expect, say

ITEMS = ("Teapot", "Backpack", "Umbrella", "Wall clock", "Frying pan", "Bookshelf")
MODEL_CALL = "messages.create("


def hide_orders(lab, *statuses, customer_id=3):
    """Add orders that no learner has seen, with ids and dates that differ from run to run."""
    taken = {order["id"] for order in lab.shop.rows("orders")}
    ids = [id for id in lab.random.sample(range(8, 1000), 50) if id not in taken]
    return [
        lab.hide(
            "orders",
            id=id,
            customer_id=customer_id,
            item=lab.random.choice(ITEMS),
            total=lab.random.randint(10, 99),
            ordered=str(date(2026, 1, 1) + timedelta(days=lab.random.randrange(180))),
            status=status,
        )
        for id, status in zip(ids, statuses, strict=False)
    ]


def expect_a_request(lab):
    expect(
        lab.program.model_calls,
        "Your program sent no request to the model. Printing the expected lines is not enough: "
        "the check watches what the program does.",
        hint="Keep the starter's call to the model, and make sure that the program reaches it.",
    )


def code_word(lab):
    """A word that no program can know in advance."""
    return "".join(lab.random.choices(string.ascii_lowercase, k=8))


def one_line(text):
    return " ".join(text.split())


def expect_printed_answer(program):
    expect(
        program.answer and one_line(program.answer) in one_line(program.output),
        f"The model's last words were “{program.answer or 'a request for a tool'}”, and your "
        "program did not print them as its answer.",
        hint="Print the text of the model's last reply, whatever it says.",
        at=("run_agent", "def send(", "Text:", "Answer:"),
    )


def expect_message_sent(lab, program, message):
    expect(
        any(message in chat.question for chat in program.requests),
        f"The check started your program with the message “{message}”, and the model was never "
        "sent it.",
        hint="The customer's message arrives as `sys.argv[1]`. Send that, not a fixed text.",
        at=('"role": "user"', MODEL_CALL, "question") if "argv[1]" in lab.code else "question",
    )


def play(lab, *turns, message, context, customer_id=None, before=None):
    """Start the program against a model that makes these calls, a list of them in each turn."""
    last_words = f"That is all. Your reference is {code_word(lab)}."

    def model(chat):
        taken = sum(turn.role == "assistant" for turn in chat.turns)
        return Reply(calls=tuple(turns[taken])) if taken < len(turns) else say(last_words)

    arguments = [message] if customer_id is None else [message, str(customer_id)]
    program = lab.start(*arguments, model=model, context=context, before=before)
    expect_message_sent(lab, program, message)
    for turn in turns:
        for call in turn:
            uses = uses_matching(program, call)
            expect(
                uses and all(use.answered for use in uses),
                f"{context} The conversation ended before {spelled(call)} had a result.",
                hint="Answer every request, even one that you refuse, and let the loop go on.",
                at="run_tools",
            )
    expect_printed_answer(program)
    return program


def uses_matching(program, call):
    return [use for use in program.uses_of(call.name) if use.arguments == call.arguments]


def use_of(program, call):
    """What came of one of the calls that were given to `play`."""
    return uses_matching(program, call)[0]


def spelled(call):
    arguments = ", ".join(f"{name}={value!r}" for name, value in call.arguments.items())
    return f"`{call.name}({arguments})`"


def reports(use, order):
    """Whether a tool's result holds this order's date and status."""
    return order["ordered"] in use.text and order["status"] in use.text


def expect_an_untouched_shop(lab, program):
    changed = sorted({change.table for change in program.shop.changes_since(lab.shop)})
    expect(
        not changed,
        f"Your program changed `{'`, `'.join(changed)}` in shop.db, where nothing should change.",
        hint="The trace shows each change, after the request that led to it.",
    )
