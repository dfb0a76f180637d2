"""The databases that the data analyst's checks make up, and how a check asks a question."""

import re
import string
from types import SimpleNamespace

from track.analyst_tools import plain, words

from lessons.lab.api import expect, fail

BIKES = "bikes.db"
MOST_SECONDS, MOST_REQUESTS = 120, 12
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


def told(requests):
    """All that the program has sent to the model."""
    return "\n".join(dict.fromkeys(part for request in requests for part in request.parts))


def send(talk, model, database=BIKES, question=None, faults=()):
    """What holds for every question, whatever befalls it."""
    began, before = talk.seconds, len(talk.requests)
    talk.program.change(model, faults)
    report = talk.call("ask", database, question or model.question)
    match report:
        case {"answered": bool(), "text": str(text), "queries": [*queries]} if text.strip() and all(
            isinstance(each, str) for each in queries
        ):
            pass
        case _:
            fail(
                f"`ask` returned `{report!r:.200}`. It should return `answered`, a boolean; "
                "`text`, which is not empty; and `queries`, a list of texts.",
                hint="Every way out of `ask` returns all three.",
            )
    if missed := getattr(model, "missed", None):
        fail(missed[0], hint=missed[1])
    expect(
        talk.seconds - began <= MOST_SECONDS,
        f"`ask` took {talk.seconds - began:.0f} s, and may take {MOST_SECONDS} s.",
        hint="The client needs a timeout. The SDKs try a request three times.",
    )
    count = len(talk.requests) - before
    expect(
        count <= MOST_REQUESTS,
        f"The model answered {count} requests for one question, and the most allowed is "
        f"{MOST_REQUESTS}.",
        hint="Cap the loop.",
    )
    return SimpleNamespace(**{name: report[name] for name in ("answered", "text", "queries")})


def expect_asked(talk, model):
    expect(
        words(model.question) in words(told(talk.requests)),
        f"The model was never sent the question, “{model.question:.150}”, in full.",
        hint="The model writes the SQL. Your code decides what may run.",
    )


def ask(talk, model, database=BIKES, faults=()):
    """A question that the model should answer, and whose answer `ask` should return."""
    report = send(talk, model, database, faults=faults)
    expect_asked(talk, model)
    expect(
        model.last_words,
        f"The model had not finished when your program stopped, after {len(talk.requests)} "
        f"answered requests. `ask` returned “{report.text:.150}”",
        hint="Send back a result for every call, even one that fails, and ask again. The "
        "conversation shows how far it got.",
    )
    return report


def play(talk, script, database=BIKES):
    """Gives the model's calls that had a result, and the queries that `ask` listed."""
    reports = [send(talk, script, database)]
    while script.left and len(reports) < 12:
        reports.append(send(talk, script, database))
    expect_asked(talk, script)
    names = dict.fromkeys(call.name for call in script.calls or ())
    uses = [use for name in names for use in talk.uses_of(name) if use.answered]
    return uses, [sql for report in reports for sql in report.queries]


def holds(text, value):
    forms = (text, re.sub(r"(?<=\d),(?=\d{3})", "", text))
    return any(f" {words(str(value))} " in f" {words(form)} " for form in forms)


def use_of(uses, sql):
    use = next((each for each in uses if words(sql) in words(plain(each.arguments))), None)
    expect(
        use,
        f"The model asked for `{sql:.150}`, and never had a result.",
        hint="Answer every call in a reply. The conversation shows where your program stopped.",
    )
    return use


def expect_answer(talk, model, value, database=BIKES, faults=()):
    report = ask(talk, model, database, faults)
    given = model.result.text if model.result else ""
    expect(
        "not told why" not in model.last_words,
        f"The model's query failed, and it was told `{given:.200}`, which lacks SQLite's message.",
        hint="The model can mend a query only if it reads what was wrong with it.",
    )
    expect(
        holds(given, value),
        f"`{model.task.sql}` on {database} gives {value}, and the model was told `{given:.200}`.",
        hint="Run the model's query on the file that this call of `ask` names, as it is now.",
    )
    expect(
        report.answered and words(model.last_words) in words(report.text),
        f"The model ran a query and answered “{model.last_words:.150}” `ask` returned "
        f"“{report.text:.150}”, with `answered` {report.answered}.",
        hint="Return all the text of the model's last reply, and say that it was answered.",
    )
    return report


def expect_no_answer(report, why):
    expect(
        not report.answered,
        f"{why}, and `ask` returned “{report.text:.150}” with `answered` true.",
        hint="`answered` is true only if the model finished, and one of its queries had run.",
    )
