"""The shop's documents."""

import sqlite3
from contextlib import closing


def load_documents():
    """Those that are public and have no end date, as dictionaries with name, title and text."""
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.row_factory = sqlite3.Row
        rows = shop.execute(
            "SELECT name, title, text FROM documents WHERE audience = 'public' AND ends IS NULL"
        )
        return [dict(row) for row in rows]
