import re
import sqlite3
import sys

from agent import run_agent
from library import load_documents

LIMIT = 3
INSTRUCTIONS = (
    "You are a shop's help desk. Answer only from the shop's documents. "
    "If they do not say, say that you do not know."
)

index = sqlite3.connect(":memory:")
index.row_factory = sqlite3.Row
index.execute("CREATE VIRTUAL TABLE pages USING fts5(name, title, text, tokenize = 'porter')")
index.executemany("INSERT INTO pages VALUES (:name, :title, :text)", load_documents())


def match_expression(query):
    words = re.findall(r"\w+", query)
    return " OR ".join(f'"{word}"' for word in words)


def search_documents(query):
    expression = match_expression(query)
    if not expression:
        return []
    rows = index.execute(
        "SELECT name, title, text, -bm25(pages) AS score FROM pages WHERE pages MATCH ? "
        "ORDER BY score DESC LIMIT ?",
        (expression, LIMIT),
    )
    return [dict(row) for row in rows]


tools = [
    {
        "type": "function",
        "name": "search_documents",
        "description": "Search the shop's policies, manuals and notices by keyword.",
        "parameters": {
            "type": "object",
            "properties": {"query": {"type": "string"}},
            "required": ["query"],
        },
    }
]


def ask(question):
    return run_agent(question, INSTRUCTIONS, tools, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else 'Will my 15" laptop fit in the backpack?'
print("Answer:", ask(question))
