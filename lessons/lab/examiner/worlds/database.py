"""A SQLite database: making a fresh one for each start, and reading what a program left of it."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from lessons.lab.examiner import stops
from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.worlds import sqlite
from lessons.lab.examiner.worlds.disk import read_plain_file, write_file
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.examiner.worlds.rows import Database, Rows, as_row
from lessons.lab.examiner.worlds.sqlite import Key, Values
from lessons.lab.examiner.worlds.tables import tables
from lessons.lab.values.changes import Row
from lessons.lab.values.views import DatabaseView
from lessons.lab.values.world import JOURNALS, SHOP, SIDE_FILES, Sql

MOST_CHANGED_ROWS = 50_000
# Beyond what the file's size accounts for: a program can make a table that never ends.
_SPARE_STEPS = 2_000_000
_SPARE_BYTES = 100_000


class DatabasePart:
    """The lesson's rows, and any that the checks hide."""

    def __init__(self, name: str, sql: Sql) -> None:
        self.name = name
        self._db = sqlite.connect(":memory:")
        try:
            self._db.executescript(sql.text)
        except sqlite3.Error as error:
            what = "the shop data" if name == SHOP else f"the data of {name}"
            line = sqlite.faulty_line(sql.text)
            raise ValueError(f"{sql.path} ({what}), line {line}: {error}") from None
        self.layouts = sqlite.layouts(self._db)
        self.hidden: set[tuple[str, Key]] = set()
        self._initial: Database | None = None

    def hide(self, table: str, columns: Row) -> Row:
        layout = self.layouts[table]
        [(key, values)] = layout.read(self._db, layout.insert(self._db, columns))
        self.hidden.add((table, key))
        self._initial = None
        return as_row(layout.columns, values)

    def hidden_rows(self, table: str) -> list[Row]:
        rows = self.initial().tables[table]
        keys = sorted((key for name, key in self.hidden if name == table), key=sqlite.in_order)
        return [rows[key] for key in keys if key in rows]

    def initial(self) -> Database:
        self._initial = self._initial or Database(
            self.name,
            {name: Rows(t.columns, dict(t.read(self._db))) for name, t in self.layouts.items()},
        )
        return self._initial

    @property
    def image(self) -> bytes:
        return self._db.serialize()

    def build(self, folders: Folders) -> Callable[[], Database]:
        if not self.layouts:
            return self.initial
        image = self.image
        write_file(folders.program, self.name, image)
        return _File(self, folders, image).look

    def view(self, after: Database, said: str, tried: Sequence[Database]) -> DatabaseView:
        shown = tables(self.initial(), self.hidden, after, said, tried)
        return DatabaseView(name=self.name, tables=shown)


class _File:
    """One start's. The program owns it, so it is never opened in place."""

    def __init__(self, part: DatabasePart, folders: Folders, image: bytes) -> None:
        self._part = part
        self._folder = folders.program
        self._copy = folders.scratch / "copy.db"
        self._last = part.initial()
        self._content = {"": image}

    def look(self) -> Database:
        name = self._part.name
        try:
            path = f"{self._folder}/{name}"
            present = [s for s in JOURNALS if os.path.lexists(path + s)]
            content = {s: read_plain_file(self._folder, f"{name}{s}") for s in ("", *present)}
            if content != self._content:
                self._last, self._content = self._read_copy(content), content
        except (OSError, sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error)[:200]
            whose = "the shop's" if name == SHOP else "its"
            raise Failure(
                f"The check cannot read {name} after your program used it ({reason}).",
                f"Change {whose} rows with SQL, and leave the file and its tables in place.",
            ) from error
        return self._last

    def _read_copy(self, content: dict[str, bytes]) -> Database:
        # A copy with its journal shows just what is committed, whatever locks the program holds.
        size = sum(map(len, content.values()))
        try:
            for suffix, data in content.items():
                Path(f"{self._copy}{suffix}").write_bytes(data)
            with closing(sqlite.connect(self._copy)) as db:
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, size + _SPARE_BYTES)
                db.set_progress_handler(lambda: True, 2 * size + _SPARE_STEPS)
                db.execute("PRAGMA trusted_schema = OFF")
                return Database(self._part.name, dict(self._read_tables(db)))
        finally:
            for suffix in ("", *SIDE_FILES):
                Path(f"{self._copy}{suffix}").unlink(missing_ok=True)

    def _read_tables(self, db: sqlite3.Connection) -> Iterator[tuple[str, Rows]]:
        present = sqlite.table_names(db)
        for name, layout in self._part.layouts.items():
            if name not in present:
                raise sqlite3.DatabaseError(f"the table {name} is gone")
            last = self._last.tables[name]
            yield name, Rows(last.columns, last.initial, _changed(name, layout.read(db), last))


def _changed(
    table: str, found: Iterator[tuple[Key, Values]], last: Rows
) -> dict[Key, Values | None]:
    initial, unseen = last.initial, set(last.initial)
    changed: dict[Key, Values | None] = {}
    for key, values in found:
        if key is None or (isinstance(key, tuple) and None in key):
            raise sqlite3.DatabaseError(f"a row of {table} has no key")
        unseen.discard(key)
        if initial.get(key) != values:
            # Looks share a row that stays as it is.
            changed[key] = last.changed[key] if last.changed.get(key) == values else values
            if len(changed) > MOST_CHANGED_ROWS:
                raise stops.changed_rows(MOST_CHANGED_ROWS, table)
    return changed | dict.fromkeys(unseen)
