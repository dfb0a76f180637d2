"""Stands for the shop's login."""

import hashlib
import secrets
import sqlite3
from contextlib import closing


def digest(token):
    return hashlib.sha256(token.encode()).hexdigest()


def sign_in(customer_id):
    """A new token for this customer. They get one on each device."""
    token = secrets.token_urlsafe()
    with closing(sqlite3.connect("shop.db")) as db, db:
        db.execute("INSERT INTO logins VALUES (?, ?)", (digest(token), customer_id))
    return token


def customer_for(token):
    """The id of the customer whose token this is, or None."""
    with closing(sqlite3.connect("shop.db")) as db:
        query = "SELECT customer_id FROM logins WHERE digest = ?"
        row = db.execute(query, (digest(token),)).fetchone()
    return row[0] if row else None
