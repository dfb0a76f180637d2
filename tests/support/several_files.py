"""Programs of several files, and a lesson that has every kind of world."""

from lessons.catalog.folders import TEMPLATE, TrackFolder, find_lesson
from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource


def split(program, upto="tools = [", imports="from shop import lookup_order, start_return"):
    """`start-return`, with its database and all that stands above `upto` moved to shop.py."""
    code = program.main
    start, end = code.index("db = sqlite3"), code.index(upto)
    main = f"{code[:start]}{imports}\n\n{code[end:]}".replace("import sqlite3\n", "")
    return Program({"main.py": main, "shop.py": f"import sqlite3\n\n{code[start:end]}"})


_STARTER = """\
from lending import lend

print(lend("Emma"))
"""
_LENDING = """\
import json
import os
import sqlite3
from urllib.request import urlopen

from rules import DAYS


def lend(title):
    db = sqlite3.connect("library.db")
    db.execute("INSERT INTO loans VALUES (?, ?)", (title, DAYS))
    db.commit()
    with open("notes/log.txt", "a") as log:
        log.write(f"Lent {title}\\n")
    body = json.dumps({"title": title}).encode()
    return json.load(urlopen(os.environ["POST_URL"] + "/letters", body))
"""
_CHECKS = """\
from lessons.lab.api import check, expect


@check
def lends(lab):
    "The loan is recorded, noted and posted"
    world = lab.program.world
    expect(world.database("library.db").rows("loans"), "No loan was committed.", at="lend")
    expect("Lent Emma" in world.files["notes/log.txt"], "The log lacks it.", at="lend")
    expect(world.service("post").state.get("sent") == ["Emma"], "No letter went.", at="lend")
"""
_POST = """\
def answer(request, state):
    if (request.method, request.path) == ("POST", "/letters"):
        state.setdefault("sent", []).append(request.json["title"])
        return {"letters": len(state["sent"])}
"""
LIBRARY = LessonSource(
    {
        "lesson.toml": 'title = "Lend a book"\n',
        "lesson.md": "## Assignment\n\nLend a book.\n",
        "checks.py": _CHECKS,
        "model.py": find_lesson(str(TEMPLATE)).files["model.py"],
        "starter/main.py": _STARTER,
        "starter/lending.py": "def lend(title):\n    return None\n",
        "starter/data/prices.csv": "title,price\nEmma,4\n",
        "solution/main.py": _STARTER,
        "solution/lending.py": _LENDING,
        "given/rules.py": "DAYS = 14\n\n\ndef fine(days):\n    return 10 / days\n",
        "world/library.sql": "CREATE TABLE loans (title TEXT PRIMARY KEY, days) WITHOUT ROWID;\n",
        "world/notes/log.txt": "Opened\n",
        "services/post.py": _POST,
        "mistakes.toml": '[no_commit]\nexpect = "No loan"\n'
        'edits = [{ file = "lending.py", find = "    db.commit()\\n", replace = "" }]\n',
        "others/flat.py": f'{_LENDING}\n\nlend("Emma")\n',
        "others/package/main.py": _STARTER,
        "others/package/lending/__init__.py": _LENDING,
    }
)
BOOKS = TrackFolder("books", {"track.toml": 'title = "Books"\n'}, {"lend": LIBRARY})
