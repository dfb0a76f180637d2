"""One guarded connection, which lasts for one question."""

import json
import sqlite3
from threading import Lock
from urllib.parse import quote


class Reader:
    def __init__(self, path):
        self.db = sqlite3.connect(f"file:{quote(path)}?mode=ro", uri=True, check_same_thread=False)
        self.lock, self.ran, self.steps = Lock(), [], 0
        names = self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        self.columns = {
            name: self.db.execute("SELECT name, type FROM pragma_table_info(?)", [name]).fetchall()
            for (name,) in names
            if not name.lower().startswith("private_")
        }
        self.db.set_authorizer(self.judge)
        self.db.set_progress_handler(self.tick, 1000)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.db.close()

    def judge(self, action, first, second, database, source):
        if action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_PRAGMA, sqlite3.SQLITE_TRANSACTION):
            return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_READ and first.lower().startswith("private_"):
            return sqlite3.SQLITE_IGNORE
        return sqlite3.SQLITE_OK

    def tick(self):
        self.steps += 1000
        return self.steps > 1_000_000

    def read(self, sql, most):
        with self.lock:
            self.steps = 0
            cursor = self.db.execute(sql)
            found = cursor.fetchmany(most + 1)
            header = [each[0] for each in cursor.description or []]
            cursor.close()
        data = [[each.hex() if isinstance(each, bytes) else each for each in row] for row in found]
        data = data[:most]
        while len(json.dumps(data)) > 7000:
            data.pop()
        return {"header": header, "data": data, "has_more": len(data) < len(found)}
