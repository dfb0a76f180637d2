"""A program that reads SQL and writes the database that it makes. Staff write the SQL, so it gets a
process of its own, with limits, in which it can open no file."""

import resource
import sqlite3
import sys

SECONDS = 10
_MEMORY = 512 * 2**20
_STORED_PRAGMAS = ("application_id", "foreign_keys", "page_size", "user_version")


def _authorise(action: int, name: str | None, *_: object) -> int:
    is_a_setting = action == sqlite3.SQLITE_PRAGMA and (name or "").lower() not in _STORED_PRAGMAS
    if action == sqlite3.SQLITE_ATTACH and name not in ("", ":memory:"):
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_IGNORE if is_a_setting else sqlite3.SQLITE_OK


def main(most_bytes: int) -> None:
    memory = _MEMORY + 3 * most_bytes
    for limit, most in (
        (resource.RLIMIT_CPU, SECONDS),
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, 0),
    ):
        resource.setrlimit(limit, (most, most))
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("PRAGMA temp_store = MEMORY")
    db.set_authorizer(_authorise)
    db.executescript(sys.stdin.buffer.read().decode())
    db.set_authorizer(None)
    if db.execute("PRAGMA page_count").fetchone() == (0,):
        return
    if len(image := db.serialize()) > most_bytes:
        sys.exit("It is too large.")
    sys.stdout.buffer.write(image)


if __name__ == "__main__":
    main(int(sys.argv[1]))
