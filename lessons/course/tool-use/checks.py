"""What the checks of the shop's lessons share."""

from datetime import date, timedelta

from lessons.lab.api import expect

ITEMS = ("Teapot", "Backpack", "Umbrella", "Wall clock", "Frying pan", "Bookshelf")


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
