import sqlite3
import sys
from contextlib import closing

from agent import run_agent
from library import load_documents

COMMON = {"a", "and", "in", "my", "not", "or", "the", "will"}
DOCUMENTS = load_documents()
SEARCH_TOOL = dict(
    type="function",
    name="search_documents",
    description="Finds help pages.",
    strict=True,
    parameters=dict(
        type="object",
        properties={"query": {"type": "string", "description": "A few keywords."}},
        required=["query"],
        additionalProperties=False,
    ),
)


def search_documents(query):
    # Only in capitals are AND, OR, NOT and NEAR operators.
    plain = "".join(letter if letter.isalnum() else " " for letter in query.lower())
    words = sorted(set(plain.split()) - COMMON)
    found = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create virtual table docs using fts5(title, body, tokenize='porter unicode61')")
        for number, document in enumerate(DOCUMENTS):
            values = (number, document["title"], document["text"])
            db.execute("insert into docs (rowid, title, body) values (?, ?, ?)", values)
        if words:
            sql = "select rowid, rank from docs(?) order by rank"
            for number, rank in db.execute(sql, [" OR ".join(words)]).fetchmany(3):
                found.append({**DOCUMENTS[number], "score": round(abs(rank), 2)})
    return found


def ask(question):
    return run_agent(question, "Search before you answer.", [SEARCH_TOOL], search_documents)


if __name__ == "__main__":
    print("Answer:", ask((sys.argv[1:] or ['Will my 15" laptop fit in the backpack?'])[0]))
