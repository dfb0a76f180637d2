"""What the checks of every lesson here share."""

import string
from datetime import date, timedelta

ITEMS = ("Teapot", "Backpack", "Umbrella", "Wall clock", "Frying pan", "Bookshelf")


def code_word(lab):
    """A word that no program can know in advance."""
    return "".join(lab.random.choices(string.ascii_lowercase, k=8))


def hide_orders(lab, *orders):
    """Add an order for each customer and status, in this order. No two share an item or a date."""
    rows = []
    ids = sorted(lab.random.sample(range(100, 1000), len(orders)))
    days = lab.random.sample(range(300), len(orders))
    for id, day, (customer_id, status) in zip(ids, days, orders, strict=True):
        row = {
            "id": id,
            "customer_id": customer_id,
            "item": f"{lab.random.choice(ITEMS)} {code_word(lab)}",
            "total": lab.random.randint(10, 99),
            "ordered": str(date(2025, 1, 1) + timedelta(days=day)),
            "status": status,
        }
        lab.hide("orders", **row)
        rows.append(row)
    return rows


def one_line(text):
    return " ".join(str(text).split())


def spelled(name, arguments):
    return f"`{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})`"
