"""Keyword search of passages, on FTS5."""

import re
import sqlite3

# Nearly every passage has one of these, and would count as a match.
COMMON = (
    "a an and are at be can do does for have how i if in is it me my of on or s t that the this to "
    "what when where which will with you your"
)


class KeywordIndex:
    def __init__(self, passages):
        self.passages = list(passages)
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.db.execute("CREATE VIRTUAL TABLE pages USING fts5(heading, text, tokenize = 'porter')")
        self.db.executemany(
            "INSERT INTO pages (rowid, heading, text) VALUES (?, ?, ?)",
            [(row, each["heading"], each["text"]) for row, each in enumerate(self.passages)],
        )

    def search(self, query):
        """Every passage that shares a word with the query, with its score. The best is first."""
        words = [word for word in re.findall(r"\w+", query.lower()) if word not in COMMON.split()]
        if not words:
            return []
        rows = self.db.execute(
            "SELECT rowid, -bm25(pages) AS score FROM pages WHERE pages MATCH ? "
            "ORDER BY score DESC, rowid",
            (" OR ".join(f'"{word}"' for word in words),),
        )
        return [self.passages[row] | {"score": round(score, 3)} for row, score in rows]
