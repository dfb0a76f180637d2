"""The shop's rules."""

import os
import re
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2 as httpx


class Refused(Exception):
    pass


@contextmanager
def shop():
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        db.execute("BEGIN IMMEDIATE")
        yield db
        db.execute("COMMIT")


def own(db, customer, number):
    if not 0 < number < 2**63:
        raise Refused("We could not find that order on your account.")
    row = db.execute("SELECT * FROM orders WHERE id = ? AND customer_id = ?", (number, customer)).fetchone()
    if row is None:
        raise Refused("We could not find that order on your account.")
    return row


def track(customer, number):
    with shop() as db:
        row = own(db, customer, number)
        return {"item": row["item"], "total": row["total"], "status": row["status"]}


def send_back(customer, number):
    with shop() as db:
        row = own(db, customer, number)
        if row["status"] != "shipped" or row["final_sale"]:
            raise Refused("This order is not eligible for a return.")
        db.execute("UPDATE orders SET status = 'returning' WHERE id = ?", (number,))
        return {"status": "returning"}


def pay_back(customer, number):
    with shop() as db:
        row = own(db, customer, number)
        old = db.execute("SELECT amount, status FROM refunds WHERE order_id = ?", (number,)).fetchone()
        if old:
            return dict(old)
        if row["status"] not in ("shipped", "returning") or row["final_sale"]:
            raise Refused("This order is not eligible for a refund.")
        status = "paid" if row["total"] <= 100 else "waiting"
        db.execute("INSERT INTO refunds (order_id, amount, status) VALUES (?, ?, ?)", (number, row["total"], status))
        return {"amount": row["total"], "status": status}


def approve_refund(order_id):
    with shop() as db:
        db.execute("UPDATE refunds SET status = 'paid' WHERE order_id = ? AND status = 'waiting'", (order_id,))


def search(query):
    def words(text):
        return {word.rstrip("s") for word in re.findall(r"\w+", text.lower())}

    texts = [path.read_text() for path in sorted(Path("policies").glob("*.md"))]
    bags = [words(text) for text in texts]
    scores = [sum(1 / sum(word in other for other in bags) for word in words(query) & bag) for bag in bags]
    return [text for score, text in sorted(zip(scores, texts), reverse=True)[:4] if score]


tickets = {}


def ticket(customer, chat, summary):
    if (customer, chat) not in tickets:
        try:
            response = httpx.post(
                os.environ["HELPDESK_URL"] + "/tickets", json={"customer_id": customer, "summary": summary}, timeout=10
            )
            response.raise_for_status()
            tickets[customer, chat] = response.json()["ticket"]
        except (httpx.HTTPError, ValueError, KeyError):
            raise Refused("The help desk is unavailable, so nobody has been notified.") from None
    return tickets[customer, chat]
