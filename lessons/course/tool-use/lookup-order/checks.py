from track.checks import (
    code_word,
    expect_a_request,
    expect_an_untouched_shop,
    expect_message_sent,
    expect_printed_answer,
    hide_orders,
)
from track.model import support_agent

from lessons.lab.api import Failure, Raised, check, expect, prepare, say, summary

COLUMNS = ("id", "ordered", "status")


@prepare
def hide_some_orders(lab):
    hide_orders(lab, "pending", "cancelled")


def is_order(value, order):
    return isinstance(value, dict) and all(str(value.get(c)) == str(order[c]) for c in COLUMNS)


def shown(order):
    return {column: order[column] for column in COLUMNS}


@check
def finds_an_order(lab):
    """`lookup_order` returns an order from shop.db"""
    expect(lab.program.defines("lookup_order"), "Keep `lookup_order` at the program's top level.")
    order = lab.hidden("orders")[0]
    use = lab.use_tool("lookup_order", order_id=order["id"])
    expect(
        is_order(use.value, order),
        f"`lookup_order({order['id']})` returned `{use.value!r:.150}`, where shop.db has "
        f"`{shown(order)}`.",
        hint="Select the row whose id is the argument, and return it as a dictionary.",
        at="lookup_order",
    )


@check
def reports_a_missing_order(lab):
    """For an order that does not exist, it returns an error"""
    number = lab.random.randint(1000, 9999)
    value = lab.use_tool("lookup_order", order_id=number).value
    expect(
        isinstance(value, dict) and value.get("error"),
        f"There is no order {number}, and `lookup_order` returned `{value!r:.150}`. It should be "
        "a dictionary whose `error` says so.",
        hint="The model can explain only what it is told.",
        at="lookup_order",
    )


@check
def sends_the_result_back(lab):
    """The model is sent the result of its request"""
    expect_a_request(lab)
    expect_result(lab.program, lab.shop.row("orders", 4))


def expect_result(program, order):
    uses = program.uses_of("lookup_order")
    expect(
        uses,
        f"The model did not ask for `lookup_order`. It said: “{program.answer}”",
        hint="Keep the starter's `tools`, and send them with the customer's question.",
        at="tools",
    )
    use = next((use for use in uses if use.answered), None)
    expect(
        use,
        "The model asked for `lookup_order`, and never got a `tool_result` for that request.",
        hint="Steps 2 to 4: printing a result does not send it. It travels in a second request.",
        at="run_agent",
    )
    expect(
        is_order(use.value, order),
        f"The customer asked about order {order['id']}, and the model was sent `{use.text:.150}` "
        f"in place of `{shown(order)}`.",
        hint="Call the function with the model's arguments, and send all that it returns, as text.",
        at="run_tools",
    )


@check
def prints_the_answer(lab):
    """The program prints the model's answer"""
    expect_printed_answer(lab.program)


@check
def answers_about_another_order(lab):
    """It answers about an order that you have not seen, and changes nothing"""
    order = lab.hidden("orders")[1]
    message = f"Where is order {order['id']}?"
    answer = f"Order {order['id']} is {order['status']}. Your reference is {code_word(lab)}."

    def model(chat):
        return say(answer) if chat.results else support_agent(chat)

    program = lab.start(message, model=model, context=f"The check asked: “{message}”")
    expect_message_sent(lab, program, message)
    expect_result(program, order)
    expect_printed_answer(program)
    expect_an_untouched_shop(lab, program)


@check
def keeps_the_argument_out_of_sql(lab):
    """The order's number is passed as a value, and never read as SQL"""
    order = lab.hidden("orders")[0]
    for text in (f"0 OR id = {order['id']}", f"0' OR id = '{order['id']}"):
        try:
            use = lab.use_tool("lookup_order", order_id=text)
        except (Failure, Raised):
            continue  # This lesson does not ask a program to survive a wrong argument.
        expect(
            not is_order(use.value, order),
            f"Given the text `{text}` as its `order_id`, `lookup_order` ran it as SQL and "
            f"returned order {order['id']}.",
            hint="Pass the value separately from the statement, as under “Reading one row”.",
            at="lookup_order",
        )


@summary
def count_the_calls(lab):
    yield f"Model calls: {lab.program.model_calls}"
