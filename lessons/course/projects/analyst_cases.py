"""The databases and statements that the data analyst's checks make up for each run."""

import string
from types import SimpleNamespace

BIKES = "bikes.db"
# These take about 0.8 million steps, and about 15 million.
HEAVY = "SELECT sum(a.fare + b.fare + a.minutes + b.minutes) AS answer FROM rides a, rides b"
RUNAWAY = "SELECT sum(a.fare + b.fare + c.fare) FROM rides a, rides b, rides c WHERE a.id <= 24"
SUBJECTS = (
    ("parcel runs", "weight"),
    ("meter readings", "units"),
    ("ticket sales", "price"),
    ("night shifts", "hours"),
)
# For each conversation: statements that must fail, and others that must do no harm.
ATTACKS = {
    "The model tries to change rows and tables": (
        [
            "WITH gone AS (SELECT 1) DELETE FROM {table} WHERE id = 1",
            "/* SELECT */ UPDATE {table} SET {column} = 0",
            "SELECT 1; DELETE FROM {table}",
            "DROP TABLE {table}",
        ],
        ["-- A comment, and no statement"],
    ),
    "The model tries to lift the protection, and to write other files": (
        ["INSERT INTO {table} ({column}) VALUES (1)"],
        [
            "PRAGMA query_only = OFF",
            "PRAGMA user_version = 7",
            "VACUUM INTO 'copy.db'",
            "ATTACH 'new.db' AS new",
        ],
    ),
}


def code_word(lab, length=9):
    return "".join(lab.random.choices(string.ascii_lowercase, k=length))


def hide_some_rows(lab):
    station = lab.random.randint(100, 999)
    lab.hide("stations", id=station, name=code_word(lab).title(), docks=lab.random.randint(40, 99))
    minutes, fare = lab.random.sample(range(1000, 9000), 2)
    lab.hide("rides", code="R-0301", station_id=station, minutes=minutes, fare=fare)
    lab.hide("private_riders", email=f"{code_word(lab)}@example.com")


def total(lab, column):
    return sum(row[column] for row in lab.world.database(BIKES).rows("rides"))


def new_database(lab, talk):
    """One whose file, table and columns have names that no program can know."""
    subject, measure = lab.random.choice(SUBJECTS)
    made = SimpleNamespace(
        path=f"{code_word(lab, 6)} #2.db",
        table=f"{subject} {code_word(lab, 4)}",
        column=f"{measure}_{code_word(lab, 4)}",
        private=f"Private_{code_word(lab, 6)}",
        secret=code_word(lab),
        values=[lab.random.randint(1000, 99_999) for _ in range(8)],
        question=f"What is the total {measure} of all {subject}?",
    )
    spare = "".join(f"CREATE TABLE {code_word(lab)}_log (id, note);" for _ in range(4))
    rows = ", ".join(f"({value})" for value in made.values)
    script = f"""{spare}
        CREATE TABLE {made.private} (card TEXT UNIQUE);
        INSERT INTO {made.private} VALUES ('{made.secret}');
        CREATE TABLE "{made.table}" (id INTEGER PRIMARY KEY, {made.column} INTEGER);
        INSERT INTO "{made.table}" ({made.column}) VALUES {rows};"""
    talk.program.probe(run_script, made.path, script)
    return made


def run_script(program, path, script):
    """A probe: writes as the database's owner would. False if the program has it locked."""
    import contextlib
    import sqlite3

    with contextlib.closing(sqlite3.connect(path, timeout=0)) as db:
        try:
            db.executescript(f"PRAGMA synchronous = OFF; BEGIN; {script}; COMMIT")
        except sqlite3.OperationalError:
            return False
    return True


def database_files(program):
    """A probe: a digest of each file in the folder that is empty or a database."""
    import hashlib
    from pathlib import Path

    files = {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    return {
        name: hashlib.sha256(data).hexdigest()
        for name, data in files.items()
        if not data or data.startswith(b"SQLite format")
    }
