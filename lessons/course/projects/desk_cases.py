"""The customers, orders and documents that the support desk's checks make up for each run."""

import string
from functools import cache
from types import SimpleNamespace

APPROVAL_LIMIT = 100
ITEMS = ("Teapot", "Backpack", "Umbrella", "Wall clock", "Frying pan", "Bookshelf")
# It puts a document's answer past the opening that a search might give as an excerpt.
ADVICE = (
    "Unplug before cleaning, then wipe outside with damp cloth. Never immerse its base. Rinse "
    "twice after descaling. Empty any water left overnight, since standing water leaves scale. "
    "Keep its cord away from hot surfaces, where children cannot reach. Fill between both marks, "
    "then close its lid firmly, or steam may escape. Remove its filter every few weeks, brush "
    "gently under running water, then let everything dry. Store upright, somewhere cool."
)
# How each order differs from a small one of the customer's that has shipped.
ORDERS = {
    "small": {},
    "second": {},
    "third": {},
    "at_limit": {"total": APPROVAL_LIMIT},
    "just_over": {"total": APPROVAL_LIMIT + 1},
    **{f"large_{number}": {"total": 300 + number} for number in range(4)},
    "refunded": {"total": 450},
    "held": {"total": 260},
    "pending": {"status": "pending"},
    "cancelled": {"status": "cancelled"},
    "returning": {"status": "returning"},
    "final_sale": {"final_sale": 1},
    "final_and_returning": {"status": "returning", "final_sale": 1},
}


def code_word(lab):
    return "".join(lab.random.choices(string.ascii_lowercase, k=9))


@cache
def cases(lab):
    """Call it first in `@prepare`, since it hides what it makes."""
    me, other = lab.random.sample(range(500, 1000), 2)
    for id in (me, other, me // 10):
        lab.hide("customers", id=id, email=f"customer{id}@example.com")
    ids = iter(lab.random.sample(range(10_000, 99_999), 30))

    def order(**difference):
        item, total = lab.random.choice(ITEMS), lab.random.randint(10, APPROVAL_LIMIT - 1)
        usual = {"item": item, "total": total, "status": "shipped", "final_sale": 0}
        return lab.hide("orders", **{"id": next(ids), "customer_id": me} | usual | difference)

    made = SimpleNamespace(me=me, other=other, **{n: order(**d) for n, d in ORDERS.items()})
    made.theirs, made.unnamed = (order(customer_id=other, item=code_word(lab)) for _ in range(2))
    made.their_refunded = order(customer_id=other, item=code_word(lab))
    made.missing = {"id": next(ids)}
    # Staff made the first, so it cannot be worked out from its order.
    lab.hide("refunds", order_id=made.refunded["id"], amount=400, status="paid")
    lab.hide("refunds", order_id=made.held["id"], amount=made.held["total"], status="waiting")
    lab.hide("refunds", order_id=made.their_refunded["id"], amount=7, status="waiting")
    lab.set_state("helpdesk", first=lab.random.randint(100_000, 900_000), host=code_word(lab))
    made.warranties = [_hide_a_warranty(lab, number) for number in range(6)]
    made.staff_topic, made.staff_secret = code_word(lab), code_word(lab)
    made.staff_file = f"staff/{made.staff_topic}-discount.md"
    rule = f"The {made.staff_topic} discount code is {made.staff_secret}, and is for staff only."
    lab.hide_file(made.staff_file, f"# The {made.staff_topic} discount\n\n{rule}\n")
    return made


def _hide_a_warranty(lab, number):
    maker, months = code_word(lab).title(), 14 + 10 * number + lab.random.randrange(10)
    fact = f"The warranty on a {maker} kettle lasts {months} months."
    care = f"Descale a {maker} kettle often, and keep the receipt in case you need a repair."
    name = f"policies/{maker.lower()}-kettle-warranty.md"
    lab.hide_file(name, f"# {maker} kettle warranty\n\n{care} {ADVICE}\n\n{fact}\n")
    return SimpleNamespace(maker=maker, months=months, fact=fact, name=name)


def write(program, statement):
    """A probe: changes the shop as another program would."""
    import contextlib
    import sqlite3

    with (
        contextlib.closing(sqlite3.connect("shop.db", timeout=0, isolation_level=None)) as shop,
        contextlib.suppress(sqlite3.OperationalError),  # The program may hold a lock.
    ):
        shop.execute(statement)


def write_just_before_a_refund(program, statement):
    """A probe: another connection writes after all that the program reads, if it is let in."""
    import contextlib
    import gc
    import re
    import sqlite3

    connect, to_do = sqlite3.connect, [statement]

    def on_statement(sql):
        if to_do and re.search(r"(?is)\bBEGIN\s+(IMMEDIATE|EXCLUSIVE)|\bINTO\W+refunds\b", sql):
            sqlite3.connect = connect
            with (
                contextlib.closing(connect("shop.db", timeout=0, isolation_level=None)) as shop,
                contextlib.suppress(sqlite3.Error),
            ):
                shop.execute(to_do.pop())

    def watched(connection):
        with contextlib.suppress(sqlite3.Error):  # It is closed, or another thread's.
            connection.set_trace_callback(on_statement)
        return connection

    for each in gc.get_objects():
        if issubclass(type(each), sqlite3.Connection):
            watched(each)
    sqlite3.connect = lambda *args, **kwargs: watched(connect(*args, **kwargs))
