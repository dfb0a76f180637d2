"""The policies, paragraph by paragraph, in a full-text index."""

import re
import sqlite3
from pathlib import Path
from threading import Lock

lock = Lock()
index = sqlite3.connect(":memory:", check_same_thread=False)
index.execute("CREATE VIRTUAL TABLE passages USING fts5(source, text, tokenize = porter)")
for path in Path("policies").glob("*.md"):
    for paragraph in path.read_text().split("\n\n")[1:]:
        index.execute("INSERT INTO passages VALUES (?, ?)", (path.name, paragraph.strip()))


def search(question, most):
    terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question)) or '""'
    with lock:
        rows = index.execute(
            "SELECT source, text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?",
            (terms, max(most, 1)),
        ).fetchall()
    return [{"source": source, "text": text} for source, text in rows]
