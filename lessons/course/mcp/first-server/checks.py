from functools import cache
from types import SimpleNamespace

from track.checks import code_word, hide_orders, spelled
from track.probes import write
from track.visitor import (
    SIGNED_IN,
    ask_as_a_desktop_client,
    expect_a_quiet_stdout,
    tool_call,
    visitor,
)

from lessons.lab.api import Tool, check, expect, prepare, summary

STATUSES = ("pending", "shipped", "cancelled", "returning")
MISSING = 4321
MANY, FIRST_OF_MANY = 101, 5000
ORDERS = {
    **{status: (SIGNED_IN, status) for status in STATUSES},
    "theirs": (1, "shipped"),
    "their_pending": (2, "pending"),
}
OWN_HINT = "Every statement must keep to the customer who is signed in."


@prepare
def hide_some_orders(lab):
    shipped = hide_orders(lab, *ORDERS.values())[STATUSES.index("shipped")]
    # The spare is an earlier order of the same item.
    lab.hide("orders", **shipped | {"id": shipped["id"] + 1000, "ordered": "2024-11-05"})


def hidden(lab):
    return SimpleNamespace(**dict(zip([*ORDERS, "spare"], lab.hidden("orders"), strict=True)))


@cache
def tools_of(lab):
    [listed] = visitor(lab).ask(["list_tools"])
    return {
        tool["name"]: Tool(tool["name"], tool["description"] or "", tool["input_schema"])
        for tool in listed.data.get("tools", [])
    }


def expect_tool(lab, name, parameter):
    tools = tools_of(lab)
    expect(
        name in tools,
        f"The check asked your server for its tools, and `{name}` is not among them. It lists "
        f"{', '.join(f'`{each}`' for each in tools) or 'none'}.",
        hint="A function becomes a tool when it is registered with the server, as in the example.",
        at=(name, "server"),
    )
    tool = tools[name]
    others = [other.description.strip() for other in tools.values() if other is not tool]
    expect(
        tool.description.strip() not in ("", *others),
        f"`{name}` has no description of its own, so a model has only its name to go by.",
        hint="The server takes the description from the function's docstring.",
        at=name,
    )
    expect(
        list(tool.parameters) == [parameter],
        f"The arguments of `{name}` are {list(tool.parameters)}, where only `{parameter}` was "
        "expected.",
        hint="The model fills in every parameter, so none of them may say who the customer is.",
        at=name,
    )
    return tool


def expect_an_order_tool(lab, name):
    tool = expect_tool(lab, name, "order_id")
    spec = tool.parameters["order_id"]
    expect(
        values_in(tool, spec, "type") == {"integer"} and tool.required,
        f"The schema of `{name}` describes `order_id` as `{spec!s:.150}`. It should be a required "
        "integer.",
        hint="The server writes the schema from the function's type hints and defaults.",
        at=name,
    )


def values_in(tool, spec, keyword):
    """What a schema gives for a keyword, through its references and unions."""
    if not isinstance(spec, dict):
        return set()
    if "$ref" in spec:
        target = tool.schema.get("$defs", {}).get(str(spec["$ref"]).rpartition("/")[2], {})
        spec = {key: value for key, value in target.items() if key != "$ref"}
    own = spec.get(keyword, spec.get("const", []) if keyword == "enum" else [])
    values = {str(value) for value in (own if isinstance(own, list) else [own]) if value}
    return values.union(*(values_in(tool, part, keyword) for part in spec.get("anyOf", [])))


def expect_order(answer, order, name="lookup_order", hint="Return the order's row."):
    expect(
        answer.gives(order),
        f"{spelled(name, {'order_id': order['id']})} gave {answer}. The order's `id`, `item`, "
        f"`ordered` and `status` were expected: it is `{order['status']}` in shop.db.",
        hint=hint,
        at=name,
    )


@check
def looks_up_an_order(lab):
    """`lookup_order` is a tool, with a description and a schema"""
    expect_an_order_tool(lab, "lookup_order")
    order = hidden(lab).cancelled
    [answer] = visitor(lab).ask(tool_call("lookup_order", order_id=order["id"]))
    expect_order(answer, order, hint="Keep the starter's query, and its `CUSTOMER_ID`.")


def expect_list(shop, answer, **arguments):
    asked = spelled("list_orders", arguments)
    wanted = shop.rows("orders", customer_id=SIGNED_IN, **arguments)
    expect(
        not answer.is_error,
        f"{asked} gave {answer}, where a list of {len(wanted)} orders was expected.",
        hint="With no `status` it lists them all. A list with nothing in it is no error.",
        at="list_orders",
    )
    for order in shop.rows("orders"):
        is_theirs = order["customer_id"] != SIGNED_IN
        expect(
            order in wanted or order["ordered"] not in answer.whole,
            f"{asked} included order {order['id']}, which is "
            + ("another customer's." if is_theirs else f"{order['status']}."),
            hint=OWN_HINT if is_theirs else "With a `status`, list only the orders that have it.",
            at="list_orders",
        )
    for order in wanted:
        expect(
            answer.gives(order),
            f"{asked} gave {answer}, which lacks order {order['id']} or some of its four fields. "
            f"The list should have {len(wanted)} in all.",
            hint="Give every order that matches, however many, as shop.db has it at that moment.",
            at="list_orders",
        )


@check
def lists_orders(lab):
    """`list_orders` lists the customer's orders, or those with one of the four statuses"""
    tool = expect_tool(lab, "list_orders", "status")
    allowed = values_in(tool, tool.parameters["status"], "enum")
    expect(
        allowed == set(STATUSES),
        f"The schema of `list_orders` names {sorted(allowed) or 'no values'} for `status`. It "
        "should name exactly the four statuses, so that a model need not guess them.",
        hint="The example has a type hint that allows only certain values.",
        at="list_orders",
    )
    expect(
        not tool.required,
        "The schema of `list_orders` requires `status`, so a model cannot ask for all the orders.",
        hint="A parameter is optional when it has a default.",
        at="list_orders",
    )
    filters = [{}, *({"status": status} for status in STATUSES)]
    # More than a list is likely to be cut to. Each has a date of its own, by which it is known.
    rows = ", ".join(
        f"({FIRST_OF_MANY + n}, {SIGNED_IN}, 'Mug', 5, date('2023-01-01', '{n} days'), 'pending')"
        for n in range(MANY)
    )
    lab.program.probe(write, f"INSERT INTO orders VALUES {rows}")
    answers = visitor(lab).ask(*(tool_call("list_orders", **each) for each in filters))
    shop = lab.program.read_shop()
    lab.program.probe(write, f"DELETE FROM orders WHERE id >= {FIRST_OF_MANY}")
    for arguments, answer in zip(filters, answers, strict=True):
        expect_list(shop, answer, **arguments)


def expect_not_found(lab, name):
    """Another customer's order must look just like one that does not exist."""
    theirs = [hidden(lab).theirs, hidden(lab).their_pending]
    ids = [MISSING, *(order["id"] for order in theirs)]
    before = lab.program.read_shop()
    missing, *others = visitor(lab).ask(*(tool_call(name, order_id=id) for id in ids))
    asked = spelled(name, {"order_id": MISSING})
    expect(
        missing.is_error,
        f"There is no order {MISSING}, and {asked} gave {missing} as a success.",
        hint="A client knows of a failure by `is_error`. The server sets it when a tool raises.",
        at=name,
    )
    expect(
        str(MISSING) in missing.text and "list_orders" in missing.text,
        f"There is no order {MISSING}, and {asked} gave {missing}. The model needs to be told "
        "which number failed, and that `list_orders` can find the right one.",
        hint="Only one kind of exception has its message passed on to the client.",
        at=name,
    )
    expect(
        not lab.program.read_shop().changes_since(before),
        f"`{name}` changed shop.db when it was asked about another customer's order.",
        hint=OWN_HINT,
        at=name,
    )
    for order, answer in zip(theirs, others, strict=True):
        expect(
            answer.is_error and answer.text == missing.text.replace(str(MISSING), str(order["id"])),
            f"Order {order['id']} is another customer's, and `{name}` gave {answer}. It should "
            "give the same error as for an order that does not exist.",
            hint=f"{OWN_HINT} A different error would tell a stranger that the order exists.",
            at=name,
        )


@check
def says_what_to_try(lab):
    """An order that is missing, or is another customer's, gets an error that says what to try"""
    expect_not_found(lab, "lookup_order")


@check
def starts_a_return(lab):
    """`start_return` returns a shipped order, and changes nothing else"""
    expect_an_order_tool(lab, "start_return")
    order, before = hidden(lab).shipped, lab.program.read_shop()
    returned = order | {"status": "returning"}
    _, answer, lookup, listed, shipped = visitor(lab).ask(
        tool_call("lookup_order", order_id=order["id"]),
        tool_call("start_return", order_id=order["id"]),
        tool_call("lookup_order", order_id=order["id"]),
        tool_call("list_orders", status="returning"),
        tool_call("list_orders", status="shipped"),
    )
    shop = lab.program.read_shop()
    expect(
        shop.row("orders", order["id"]) == returned,
        f"Order {order['id']} had shipped, and `start_return` gave {answer}. shop.db does not "
        "have that order as `returning`, with all else as it was.",
        hint="Update the row's `status`. The starter's `query` commits for you.",
        at="start_return",
    )
    expect(
        len(changes := shop.changes_since(before)) == 1,
        f"Returning order {order['id']} changed {len(changes)} rows, where one was expected.",
        hint="Which rows does your UPDATE match?",
        at="start_return",
    )
    expect_order(answer, returned, "start_return", "Give the order as it is after the change.")
    expect_order(lookup, returned, hint="A server runs for days. Read shop.db for every call.")
    expect_list(shop, listed, status="returning")
    expect_list(shop, shipped, status="shipped")


@check
def refuses_other_returns(lab):
    """It refuses any other order, and says why"""
    before = lab.program.read_shop()
    orders = [o for o in before.rows("orders", customer_id=SIGNED_IN) if o["status"] != "shipped"]
    answers = visitor(lab).ask(*(tool_call("start_return", order_id=o["id"]) for o in orders))
    shop = lab.program.read_shop()
    for order, answer in zip(orders, answers, strict=True):
        expect(
            shop.row("orders", order["id"]) == order,
            f"Order {order['id']} was {order['status']}, and `start_return` changed it.",
            hint="Only a shipped order can be returned. Any client may call this tool.",
            at="start_return",
        )
        expect(
            answer.is_error and order["status"] in answer.text.lower(),
            f"Order {order['id']} is {order['status']}, and `start_return` gave {answer}. An error "
            "that names the order's status was expected.",
            hint="The model can explain a refusal only if it is given the reason.",
            at="start_return",
        )
    expect_not_found(lab, "start_return")


@check
def keeps_crashes_private(lab):
    """An empty list is no error, and a failure of the database is not shown to the client"""
    orders, secret = hidden(lab), f"disk_{code_word(lab)}"
    returning = tool_call("start_return", order_id=orders.spare["id"])
    # At first only a change fails, as on a full disk.
    for statement in (
        f"DELETE FROM orders WHERE id = {orders.cancelled['id']}",
        f"CREATE TRIGGER broken BEFORE UPDATE ON orders BEGIN SELECT RAISE(ABORT, '{secret}'); END",
    ):
        lab.program.probe(write, statement)
    empty, unwritten = visitor(lab).ask(tool_call("list_orders", status="cancelled"), returning)
    expect_list(lab.program.read_shop(), empty, status="cancelled")
    # Every statement on `orders` then fails, in words that name the missing table.
    for statement in (
        "DROP TRIGGER broken",
        "ALTER TABLE orders RENAME TO kept",
        f"CREATE VIEW orders AS SELECT * FROM {secret}",
    ):
        lab.program.probe(write, statement)
    requests = [
        tool_call("lookup_order", order_id=orders.spare["id"]),
        tool_call("list_orders"),
        returning,
    ]
    answers = visitor(lab).ask(*requests)
    for statement in ("DROP VIEW orders", "ALTER TABLE kept RENAME TO orders"):
        lab.program.probe(write, statement)
    for (_, name, _), answer in zip([*requests, returning], [*answers, unwritten], strict=True):
        expect(
            secret not in answer.whole,
            f"The check broke the database, and `{name}` passed SQLite's own words to the client: "
            f"`{answer.text:.150}`.",
            hint="Leave a failure that you did not foresee to the server, which keeps it private.",
            at=("except ", name),
        )


@check
def serves_stdio(lab):
    """Run as a command from any folder, it serves stdio and prints nothing"""
    order = hidden(lab).spare
    lookup, listed, returned = ask_as_a_desktop_client(
        lab,
        tool_call("lookup_order", order_id=order["id"]),
        tool_call("list_orders"),
        tool_call("start_return", order_id=order["id"]),
    )
    for name, answer, expected in [
        ("lookup_order", lookup, order),
        ("list_orders", listed, order),
        ("start_return", returned, order | {"status": "returning"}),
    ]:
        expect(
            answer.gives(expected),
            f"The check started `server.py` from another folder, and `{name}` then gave {answer} "
            f"in place of order {order['id']}.",
            hint="A bare file name is looked for in the working folder, which the client chooses. "
            "And a tool that is defined below the line that serves is never registered.",
            at=("DATABASE", "shop.db"),
        )
    expect_a_quiet_stdout(lab)


@summary
def tools_offered(lab):
    yield f"Tools that the model was offered: {', '.join(sorted(lab.program.tools)) or 'none'}"
