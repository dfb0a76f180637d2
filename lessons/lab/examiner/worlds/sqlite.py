"""Reading any SQLite table as rows by key."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

# A row's id or, in a table WITHOUT ROWID, its primary key: a tuple if that has several columns.
Key = Any
Values = tuple[Any, ...]

# The tables in which each kind of virtual table keeps its data, by their suffixes.
_INNER = {
    "fts5": {"config", "content", "data", "docsize", "idx"},
    "fts[34]": {"content", "docsize", "segdir", "segments", "stat"},
    "rtree|geopoly": {"node", "parent", "rowid"},
}


@dataclass(frozen=True)
class Layout:
    name: str
    columns: list[str]
    # Empty if it has row ids.
    key: list[str]

    def read(self, db: sqlite3.Connection, key: Key = None) -> Iterator[tuple[Key, Values]]:
        """Every row, or the one with that key."""
        keys = [f"t.{quote(name)}" for name in self.key] or ["t._rowid_"]
        columns = [f"t.{quote(name)}" for name in self.columns]
        query = f"SELECT {', '.join(keys + columns)} FROM {quote(self.name)} AS t"
        if key is None:
            rows = db.execute(query)
        else:
            where = " AND ".join(f"{column} = ?" for column in keys)
            rows = db.execute(f"{query} WHERE {where}", key if len(keys) > 1 else [key])
        key_of = itemgetter(*range(len(keys)))
        return ((key_of(row), row[len(keys) :]) for row in rows)

    def insert(self, db: sqlite3.Connection, row: dict[str, Any]) -> Key:
        names, marks = ", ".join(map(quote, row)), ", ".join("?" for _ in row)
        insert = f"INSERT INTO {quote(self.name)} ({names}) VALUES ({marks})"
        added = db.execute(insert, list(row.values()))
        return itemgetter(*self.key)(row) if self.key else added.lastrowid


def connect(path: object) -> sqlite3.Connection:
    db = sqlite3.connect(str(path), isolation_level=None)
    db.text_factory = partial(str, encoding="utf-8", errors="replace")
    return db


def layouts(db: sqlite3.Connection) -> dict[str, Layout]:
    def names(pragma: str, table: str, column: int) -> list[str]:
        return [row[column] for row in db.execute(f"PRAGMA {pragma}({quote(table)})")]

    found = [
        Layout(t, names("table_info", t, 1), names("index_info", t, 2)) for t in table_names(db)
    ]
    return {layout.name: layout for layout in found if _can_be_listed(layout, db)}


def _can_be_listed(layout: Layout, db: sqlite3.Connection) -> bool:
    """An index that keeps no text can only be searched."""
    try:
        next(layout.read(db), None)
    except sqlite3.OperationalError:
        return False
    return True


def table_names(db: sqlite3.Connection) -> list[str]:
    tables = db.execute(
        "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    inner = {f"{name}_{suffix}" for name, sql in tables for suffix in _inner_suffixes(sql or "")}
    return [name for name, _ in tables if name not in inner]


def _inner_suffixes(sql: str) -> set[str]:
    for module, suffixes in _INNER.items():
        if re.match(rf"(?is)CREATE VIRTUAL .*?\bUSING\s+({module})", sql):
            return suffixes - {"content"} if re.search(r"(?i)\bcontent\s*=", sql) else suffixes
    return set()


def in_order(key: Key) -> Values:
    """For sorting keys, which may be of any types."""
    if isinstance(key, tuple):
        return tuple(map(in_order, key))
    return isinstance(key, bytes), isinstance(key, str), key


def faulty_line(sql: str) -> int:
    """Where the first statement that fails begins. SQLite itself does not say."""
    statement, first = "", 1
    with closing(sqlite3.connect(":memory:")) as db:
        for number, line in enumerate(sql.split("\n"), 1):
            if not statement and line.partition("--")[0].strip() == "":
                continue
            first = first if statement else number
            statement += f"{line}\n"
            if ";" in line and sqlite3.complete_statement(statement):
                try:
                    db.executescript(statement)
                except sqlite3.Error:
                    break
                statement = ""
    return first


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
