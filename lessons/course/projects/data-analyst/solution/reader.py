"""Runs SQL that cannot be trusted. SQLite itself enforces each limit."""

import sqlite3
from contextlib import closing
from pathlib import Path

MAX_STEPS = 2_000_000
MAX_ROWS = 30
MAX_CHARACTERS = 6000
HARMLESS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def authorize(action, table, *_):
    if action == sqlite3.SQLITE_READ:
        is_allowed = not table.lower().startswith("private_")
    else:
        is_allowed = action in HARMLESS
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def connect(database):
    db = sqlite3.connect(f"{Path(database).resolve().as_uri()}?mode=ro", uri=True)
    db.set_authorizer(authorize)
    # SQLite first calls this after that many steps, and a true result stops the query.
    db.set_progress_handler(lambda: True, MAX_STEPS)
    return closing(db)


def schema_of(database):
    with connect(database) as db:
        return "\n".join(
            sql for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
        )


def run_query(database, sql):
    with connect(database) as db:
        cursor = db.execute(sql)
        rows = cursor.fetchmany(MAX_ROWS + 1)
        names = [column[0] for column in cursor.description or ()]
    text = "\n".join(map(repr, [names, *rows[:MAX_ROWS]]))
    if len(rows) > MAX_ROWS or len(text) > MAX_CHARACTERS:
        return f"{text[:MAX_CHARACTERS]}\nThis result was cut. Aggregate, or select less."
    return text
