"""All that is kept in shop.db."""

import sqlite3
from contextlib import closing


def run(sql, values=()):
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as db:
        return db.execute(sql, values).fetchall()


run("CREATE UNIQUE INDEX IF NOT EXISTS one_refund ON refunds (order_id)")
run("CREATE TABLE IF NOT EXISTS chats (customer, chat, name, value, UNIQUE (customer, chat, name))")


def remember(session, name, value):
    run("REPLACE INTO chats VALUES (?, ?, ?, ?)", (session.customer, session.chat, name, value))


def recall(session, name):
    sql = "SELECT max(value) FROM chats WHERE customer = ? AND chat = ? AND name = ?"
    return run(sql, (session.customer, session.chat, name))[0][0]


def orders(session):
    return run("SELECT id, item, total, status FROM orders WHERE customer_id = ?", [session.customer])


def mark_returning(session, number):
    return run(
        "UPDATE orders SET status = 'returning' "
        "WHERE id = ? AND customer_id = ? AND status = 'shipped' AND NOT final_sale RETURNING id",
        (number, session.customer),
    )


def refund(session, number):
    run(
        "INSERT OR IGNORE INTO refunds (order_id, amount, status) "
        "SELECT id, total, iif(total > 100, 'waiting', 'paid') FROM orders WHERE id = ? "
        "AND customer_id = ? AND status IN ('shipped', 'returning') AND NOT final_sale",
        (number, session.customer),
    )
    rows = run(
        "SELECT amount, refunds.status FROM refunds JOIN orders ON orders.id = order_id "
        "WHERE order_id = ? AND customer_id = ?",
        (number, session.customer),
    )
    return rows[0] if rows else None


def approve_refund(order_id):
    run("UPDATE refunds SET status = 'paid' WHERE order_id = ? AND status = 'waiting'", [order_id])
