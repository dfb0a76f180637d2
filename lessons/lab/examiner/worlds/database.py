"""`shop.db`: making a fresh one for each start, and reading what a program left of it."""

import math
import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessons.lab.examiner.checks import Failure
from lessons.lab.examiner.worlds.reading import read_plain_file
from lessons.lab.values.report import RowChange

FILENAME = "shop.db"
_SIDE_FILES = ("-wal", "-journal")
_MAX_ROWS = 5000
_MAX_ROW_BYTES = 100_000
_MAX_STEPS = 2_000_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Shop:
    """The committed rows at one moment, by table and row id."""

    tables: Mapping[str, Mapping[int, Row]] = field(default_factory=dict)

    def rows(self, table: str, **match: object) -> list[Row]:
        return [row for row in self.tables[table].values() if match.items() <= row.items()]

    def row(self, table: str, id: int) -> Row:
        if id not in self.tables[table]:
            raise Failure(
                f"Row {id} of {table} is no longer in shop.db.",
                "Look for a statement that deletes rows or changes an id.",
            )
        return self.tables[table][id]

    def changes_since(self, earlier: "Shop") -> list[RowChange]:
        if self is earlier:
            return []
        return [
            RowChange(table=table, before=before.get(id), after=after.get(id))
            for table, after in self.tables.items()
            for before in [earlier.tables[table]]
            for id in sorted(before.keys() | after.keys())
            if before.get(id) != after.get(id)
        ]


class Stock:
    """The shop that every start begins with: the track's rows, and any that the checks hide."""

    def __init__(self, sql: str, name: str = "shop.sql") -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        try:
            self._db.executescript(sql)
        except sqlite3.Error as error:
            raise ValueError(f"{name} (the shop data), line {_faulty_line(sql)}: {error}") from None
        self.columns = {
            table: [column[1] for column in self._db.execute(f"PRAGMA table_info({_quote(table)})")]
            for table in _table_names(self._db)
        }
        self.hidden: set[tuple[str, int]] = set()
        self._shop: Shop | None = None

    def hide(self, table: str, columns: Row) -> Row:
        names, marks = ", ".join(map(_quote, columns)), ", ".join("?" for _ in columns)
        insert = f"INSERT INTO {_quote(table)} ({names}) VALUES ({marks})"
        id = self._db.execute(insert, list(columns.values())).lastrowid or 0
        self.hidden.add((table, id))
        self._shop = None
        return _rows(self._db, table, self.columns[table], f"WHERE t.rowid = {id}")[id]

    def shop(self) -> Shop:
        self._shop = self._shop or _read(self._db, self.columns)
        return self._shop

    def image(self) -> bytes:
        return self._db.serialize()


def _faulty_line(sql: str) -> int:
    """Where the first statement that fails begins. SQLite itself does not say."""
    statement, first = "", 1
    with closing(sqlite3.connect(":memory:")) as db:
        for number, line in enumerate(sql.split("\n"), 1):
            if not statement and line.partition("--")[0].strip() == "":
                continue
            first = first if statement else number
            statement += f"{line}\n"
            if sqlite3.complete_statement(statement):
                try:
                    db.executescript(statement)
                except sqlite3.Error:
                    break
                statement = ""
    return first


class ShopFile:
    """One start's `shop.db`. The program owns it, so it is never trusted or opened in place."""

    def __init__(self, stock: Stock, folder: Path, scratch: Path) -> None:
        self._path = folder / FILENAME
        self._copy = scratch / FILENAME
        self._columns = stock.columns
        self.last = stock.shop()
        self._content: dict[str, bytes] = {}
        if self._columns:
            self._content[""] = stock.image()
            self._path.write_bytes(self._content[""])

    def read(self) -> Shop:
        if not self._columns:
            return self.last
        try:
            content = {"": read_plain_file(self._path)}
            for suffix in _SIDE_FILES:
                if os.path.lexists(side := f"{self._path}{suffix}"):
                    content[suffix] = read_plain_file(side)
            if content != self._content:
                self.last, self._content = self._read_copy(content), content
        except (OSError, sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error)[:200]
            raise Failure(
                f"The check cannot read shop.db after your program used it ({reason}).",
                "Change the shop's rows with SQL, and leave the file and its tables in place.",
            ) from error
        return self.last

    def _read_copy(self, content: dict[str, bytes]) -> Shop:
        # A copy with its journal shows just what is committed, whatever locks the program holds.
        try:
            for suffix, data in content.items():
                Path(f"{self._copy}{suffix}").write_bytes(data)
            with closing(sqlite3.connect(self._copy)) as db:
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_ROW_BYTES)
                db.set_progress_handler(lambda: True, _MAX_STEPS)
                db.execute("PRAGMA trusted_schema = OFF")
                return _read(db, self._columns)
        finally:
            for suffix in ("", "-shm", *_SIDE_FILES):
                Path(f"{self._copy}{suffix}").unlink(missing_ok=True)


def _read(db: sqlite3.Connection, columns: Mapping[str, list[str]]) -> Shop:
    db.text_factory = lambda data: data.decode(errors="replace")
    present = _table_names(db)
    tables = {}
    for table, names in columns.items():
        if table not in present:
            raise sqlite3.DatabaseError(f"the table {table} is gone")
        tables[table] = _rows(db, table, names)
        if len(tables[table]) > _MAX_ROWS:
            raise sqlite3.DatabaseError(f"the table {table} has over {_MAX_ROWS:,} rows")
    return Shop(tables)


def _rows(db: sqlite3.Connection, table: str, names: list[str], where: str = "") -> dict[int, Row]:
    select = ", ".join(f"t.{_quote(name)}" for name in names)
    rows = db.execute(f"SELECT t.rowid, {select} FROM {_quote(table)} AS t {where}")
    return {
        id: dict(zip(names, map(_plain, values), strict=True))
        for id, *values in rows.fetchmany(_MAX_ROWS + 1)
    }


def _table_names(db: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in db.execute(query)]


def _plain(value: object) -> object:
    is_json = not isinstance(value, bytes) and (
        not isinstance(value, float) or math.isfinite(value)
    )
    return value if is_json else repr(value)


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
