"""The shop's rules for orders. They hold whatever the model asks for."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

APPROVAL_LIMIT = 100


class Refused(Exception):
    """Its text is written for the model and the customer."""


@dataclass
class Chat:
    customer_id: int
    messages: list = field(default_factory=list)
    ticket: str | None = None


def query(sql, *values):
    with closing(sqlite3.connect("shop.db")) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


def lookup_order(chat, order_id):
    rows = query(
        "SELECT id, item, total, status, final_sale FROM orders WHERE id = ? AND customer_id = ?",
        order_id,
        chat.customer_id,
    )
    if not rows:
        raise Refused(f"You have no order {order_id}.")
    return rows[0]


def start_return(chat, order_id):
    order = lookup_order(chat, order_id)
    if order["status"] != "shipped" or order["final_sale"]:
        raise Refused("Only an order that has shipped, and was no final sale, can be returned.")
    query("UPDATE orders SET status = 'returning' WHERE id = ?", order_id)
    return f"The return of order {order_id} has begun."


def refund_order(chat, order_id):
    order = lookup_order(chat, order_id)
    if order["status"] not in ("shipped", "returning") or order["final_sale"]:
        raise Refused("Only an order that has shipped, and was no final sale, can be refunded.")
    # One statement, so no other copy of the desk can write between the test and the insert.
    query(
        "INSERT INTO refunds (order_id, amount, status) SELECT ?, ?, ? "
        "WHERE NOT EXISTS (SELECT id FROM refunds WHERE order_id = ?)",
        order_id,
        order["total"],
        "waiting" if order["total"] > APPROVAL_LIMIT else "paid",
        order_id,
    )
    return query("SELECT amount, status FROM refunds WHERE order_id = ?", order_id)
