"""Each statement runs on a copy in memory, from which the private tables have been dropped."""

import sqlite3
from pathlib import Path


class Workbench:
    def __init__(self, path):
        self.db = sqlite3.connect(":memory:")
        self.db.deserialize(Path(path).read_bytes())
        private = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'private!_%' ESCAPE '!'"
        for (name,) in self.db.execute(private).fetchall():
            self.db.execute(f'DROP TABLE "{name}"')
        self.db.execute("PRAGMA query_only = ON")
        self.db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self.db.set_progress_handler(lambda: 1, 9_000_000)

    def table(self, sql):
        cursor = self.db.execute(sql)
        rows = cursor.fetchall()
        lines = [[column[0] for column in cursor.description or []], *rows[:50]]
        text = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        if len(rows) > 50 or len(text) > 7900:
            return f"TRUNCATED, of {len(rows)} rows:\n{text[:7900]}"
        return text
