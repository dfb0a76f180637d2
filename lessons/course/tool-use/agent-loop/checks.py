from itertools import pairwise

from track.checks import (
    expect_a_request,
    expect_message_sent,
    expect_printed_answer,
    hide_orders,
    reports,
)

from lessons.lab.api import Failure, check, expect, fail, prepare, summary

CAP = 10
APOLOGY = "Sorry, I could not finish that"


@prepare
def hide_enough_orders_to_reach_the_cap(lab):
    hide_orders(lab, *["shipped", "pending", "cancelled"] * 3)


@check
def carries_the_history(lab):
    """Each request carries all that came before"""
    expect_a_request(lab)
    for number, (earlier, chat) in enumerate(pairwise(lab.program.requests), 2):
        expect(
            len(chat.results) >= len(earlier.results) and chat.results,
            f"Request {number} has lost results that the model needs.",
            hint="Each round adds the model's turn and the results to the same list.",
            at="run_agent",
        )


@check
def goes_on_until_the_answer(lab):
    """The loop goes on until the model answers, and then stops"""
    expect_a_finished_job(lab.program, [lab.shop.row("orders", id) for id in (4, 5, 6)])


def expect_a_finished_job(program, orders):
    needed = len(orders) + 1
    uses = program.uses_of("lookup_order")
    expect(
        all(use.answered for use in uses),
        f"Your program stopped after request {program.model_calls}, while the model was still "
        f"asking for a tool. A question about {len(orders)} orders takes {needed} requests.",
        hint=f"Go round again while the stop reason is `tool_use`, for up to {CAP} requests.",
        at="run_agent",
    )
    for order in orders:
        expect(
            any(reports(use, order) for use in uses),
            f"The model was never sent the date and status of order {order['id']}.",
            hint="Keep the starter's question, its tool and `run_tools`.",
            at="run_tools",
        )
    expect(
        program.model_calls <= needed,
        f"The model had answered by request {needed}, but your program sent {program.model_calls}.",
        hint="Leave the loop as soon as a reply asks for no tool.",
        at="run_agent",
    )
    expect_printed_answer(program)
    expect(
        APOLOGY not in program.output,
        "The model answered, and your program apologised all the same.",
        hint="The apology is only for a model that still wants a tool after the last request.",
        at="run_agent",
    )


@check
def stops_at_the_cap(lab):
    """A model that never stops gets 10 requests, and the customer an apology"""
    message = (
        f"Keep checking order {lab.hidden('orders', status='pending')[0]['id']} until it ships."
    )
    try:
        program = lab.start(message, context=f"The check asked: “{message}”")
    except Failure as failure:
        if "model calls" not in failure.message:
            raise
        fail(
            f"Asked “{message}”, the model never stopped, and nor did your loop. The sandbox had "
            f"to end it. Your own cap should be {CAP} requests.",
            hint="Something in `run_agent` has to count the requests.",
            at="run_agent",
        )
    expect_message_sent(lab, program, message)
    expect(
        program.model_calls == CAP,
        f"For a model that never stops, your program sent {program.model_calls} requests, where "
        f"the cap is {CAP}.",
        hint="Count every request, including any that comes before the loop.",
        at="run_agent",
    )
    expect(
        APOLOGY in program.output,
        f"When the requests ran out, your program did not print “{APOLOGY}.”",
        hint="What does `run_agent` return when its loop ends without an answer?",
        at="run_agent",
    )


@check
def uses_the_last_request(lab):
    """An answer that comes with the tenth request is still printed"""
    orders = lab.hidden("orders")
    message = f"Where are orders {', '.join(str(order['id']) for order in orders)}?"
    program = lab.start(message, context=f"The check asked: “{message}”")
    expect_message_sent(lab, program, message)
    for rounds, chat in enumerate(program.requests[: len(orders) + 1]):
        expect(
            len(chat.results) >= rounds,
            f"Asked about {len(orders)} orders, your program sent only {len(chat.results)} of the "
            f"{rounds} earlier results in request {rounds + 1}.",
            hint="Send the whole history each time. The model asks again for what it cannot see.",
            at="run_agent",
        )
    expect_a_finished_job(program, orders)


@summary
def count_the_calls(lab):
    yield f"Model calls: {lab.program.model_calls}"
