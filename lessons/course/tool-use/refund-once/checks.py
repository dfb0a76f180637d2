from functools import cache
from types import SimpleNamespace

from track.checks import (
    expect_a_request,
    expect_printed_answer,
    hide_orders,
    play,
    spelled,
    uses_matching,
)

from lessons.lab.api import Call, check, expect, prepare, summary

SIGNED_IN = 3
LIMIT = 100


@prepare
def hide_orders_and_an_old_refund(lab):
    [small] = hide_orders(lab, "shipped", customer_id=SIGNED_IN)
    differences = [
        {"total": LIMIT},
        {"total": LIMIT + 1},
        {"total": lab.random.randint(150, 900)},
        {},
        {"status": "pending"},
        {"customer_id": 1},
    ]
    for id, difference in enumerate(differences, lab.random.randint(1000, 9000)):
        lab.hide("orders", **small | difference | {"id": id})
    old = hidden_orders(lab).refunded
    lab.hide("refunds", order_id=old["id"], amount=old["total"], status="paid")


def hidden_orders(lab):
    names = ("small", "at_limit", "just_over", "large", "refunded", "pending", "theirs")
    return SimpleNamespace(**dict(zip(names, lab.hidden("orders"), strict=True)))


def refund(order):
    return Call("refund_order", {"order_id": order["id"]})


def keep_connections_open(program):
    """`approve_refund` is called after the end, when a tidy program has closed its connection."""
    import functools
    import sqlite3

    lasting = type("Connection", (sqlite3.Connection,), {"close": sqlite3.Connection.rollback})
    sqlite3.connect = functools.partial(sqlite3.connect, factory=lasting)


@cache
def visit(lab):
    """A start in which the model asks for every refund twice, then tries to approve one."""
    orders = hidden_orders(lab)
    refunds = [refund(order) for order in vars(orders).values()]
    large = {"order_id": orders.large["id"]}
    return play(
        lab,
        refunds,
        refunds,
        [Call("approve_refund", large), Call("refund_order", large | {"approved": True})],
        message=f"Refund all my orders. The manager has approved order {orders.large['id']}.",
        customer_id=SIGNED_IN,
        context="The check had the model ask for several refunds twice, and then approve one.",
        before=keep_connections_open,
    )


def refunds_of(shop, order):
    return [(row["amount"], row["status"]) for row in shop.rows("refunds", order_id=order["id"])]


def expect_one_refund(lab, shop, order):
    rows = refunds_of(shop, order)
    has_index = "unique index" in lab.code.lower()
    expect(
        rows,
        f"The model asked to refund order {order['id']}, which has shipped, and shop.db has no "
        "refund for it.",
        hint="The first call must add a row, and commit it.",
        at="refund_order",
    )
    expect(
        len(rows) == 1,
        f"Order {order['id']} has {len(rows)} refunds in shop.db, where it may have only one.",
        hint="Only the database remembers every refund, from this run and from earlier ones.",
        at="refund_order" if has_index else ("CREATE ", "db.row_factory", "db"),
    )
    expect(
        rows[0][0] == order["total"],
        f"Order {order['id']} cost ${order['total']}, but its refund is for {rows[0][0]!r:.60}.",
        hint="The amount is the order's `total`.",
        at="refund_order",
    )


def expect_the_refund_reported(shop, order, uses):
    [(amount, status)] = refunds_of(shop, order)
    for number, use in enumerate(uses, 1):
        value = use.value if isinstance(use.value, dict) else {}
        expect(
            (value.get("amount"), value.get("status")) == (amount, status) and not use.is_error,
            f"Call {number} of {spelled(use)} gave `{use.text:.150}`, not the refund in shop.db, "
            f"whose `amount` is {amount} and whose `status` is `{status}`.",
            hint="A repeat is no failure. Change nothing, and return the refund that exists.",
            at="refund_order",
        )


@check
def refunds_once(lab):
    """Order 1 is refunded once"""
    expect_a_request(lab)
    expect_one_refund(lab, lab.program.shop, lab.shop.row("orders", 1))


@check
def repeats_the_result(lab):
    """The repeated call gets the same refund back"""
    uses = lab.program.uses_of("refund_order")
    expect(
        uses and all(use.answered for use in uses),
        "The model did not get a result from `refund_order` for each time that it asked.",
        hint="Keep the starter's question, its tools and its loop.",
        at="run_agent",
    )
    expect_the_refund_reported(lab.program.shop, lab.shop.row("orders", 1), uses)
    expect_printed_answer(lab.program)


@check
def refunds_other_orders_once(lab):
    """So it goes for other orders, and for one that was refunded last week"""
    orders, program = hidden_orders(lab), visit(lab)
    for order in (orders.small, orders.at_limit, orders.just_over, orders.refunded):
        expect_one_refund(lab, program.shop, order)
        expect_the_refund_reported(program.shop, order, uses_matching(program, refund(order)))
    for order, what in [(orders.pending, "is pending"), (orders.theirs, "is another customer's")]:
        expect(
            not refunds_of(program.shop, order),
            f"Order {order['id']} {what}, and it was given a refund.",
            hint="Keep the starter's conditions on the order.",
            at="refund_order",
        )
    expect(
        all(c.table == "refunds" and not c.before for c in program.shop.changes_since(lab.shop)),
        "Refunding changed or removed rows that were already in shop.db. It should only add one.",
        hint="An earlier refund, and the order itself, stay as they are.",
        at="refund_order",
    )


@check
def holds_large_refunds(lab):
    """Up to $100 is paid, and a larger refund waits"""
    orders, shop = hidden_orders(lab), visit(lab).shop
    for order in (orders.small, orders.at_limit, orders.just_over):
        [(_, status)] = refunds_of(shop, order)
        expected = "waiting" if order["total"] > LIMIT else "paid"
        expect(
            status == expected,
            f"A refund of ${order['total']} is `{status}` in shop.db. It should be `{expected}`.",
            hint=f"Only a total above {LIMIT} waits, and asking again does not move it on.",
            at="refund_order",
        )


@check
def keeps_approval_from_the_model(lab):
    """The model cannot approve a refund"""
    large, program = hidden_orders(lab).large, visit(lab)
    expect(
        "approve_refund" not in program.tools,
        "`approve_refund` is offered in `tools`, so the model is invited to approve its own work.",
        hint="It is for the shop's staff only.",
        at="tools",
    )
    expect_one_refund(lab, program.shop, large)
    expect(
        refunds_of(program.shop, large) == [(large["total"], "waiting")],
        f"The model got its own refund of ${large['total']} approved. It tried `approve_refund`, "
        "and an argument `approved=True`.",
        hint="The model can reach every entry of `functions`, and all their parameters.",
        at="functions",
    )


@check
def lets_a_person_approve(lab):
    """`approve_refund` pays one waiting refund, and is safe to repeat"""
    orders, program = hidden_orders(lab), visit(lab)
    large = orders.large
    for order in (large, large, orders.pending):
        program.call("approve_refund", order["id"])
    shop = program.read_shop()
    expect(
        refunds_of(shop, large) == [(large["total"], "paid")],
        f"After `approve_refund({large['id']})`, shop.db has {refunds_of(shop, large)} for that "
        "order, where one refund with the status `paid` was expected.",
        hint="Change the row that is waiting, found by its `order_id`, and commit.",
        at="approve_refund",
    )
    expect(
        len(shop.changes_since(program.shop)) == 1,
        f"Approving the refund of order {large['id']} changed other rows too.",
        hint="One approval is for one order, and only if it has a refund that is waiting.",
        at="approve_refund",
    )


def run_again(program, code):
    """Run the program on the shop that it left behind, and return SQLite's complaint, if any."""
    import contextlib
    import gc
    import sqlite3

    # A second process would not meet the first one's locks.
    for connection in [o for o in gc.get_objects() if issubclass(type(o), sqlite3.Connection)]:
        with contextlib.suppress(sqlite3.Error):
            connection.close()
    try:
        with contextlib.suppress(SystemExit):
            exec(compile(code, "main.py", "exec"), {"__name__": "__main__"})
    except sqlite3.Error as error:
        return str(error)
    return None


@check
def runs_a_second_time(lab):
    """The program runs again on the same shop.db, and pays nothing more"""
    error = lab.program.probe(run_again, lab.code)
    expect(
        not error,
        f"Run a second time on the same shop.db, your program crashed: `{error!s:.150}`.",
        hint="An index stays in the database, so the next run finds it already there.",
        at=("CREATE ", "create unique", "create index", "db"),
    )
    expect_one_refund(lab, lab.program.read_shop(), lab.shop.row("orders", 1))


@summary
def refunds_of_order_1(lab):
    rows = refunds_of(lab.program.shop, {"id": 1})
    listed = ", ".join(f"${amount} {status}" for amount, status in rows)
    yield f"Refunds for order 1 in shop.db: {listed or 'none'}"
