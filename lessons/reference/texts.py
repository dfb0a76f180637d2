"""A full-text index of short texts, with SQLite's FTS5."""

import sqlite3
import threading
from collections.abc import Sequence

from lessons.reference.words import FILLER, stem, synonyms, words

_SYNONYM = 0.6


class Texts:
    def __init__(self, rows: Sequence[tuple[str, str, str]]) -> None:
        """Each row is a heading, prose and code, which count in that order."""
        self.count = len(rows)
        self.words = {word for row in rows for column in row for word in words(column)}
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE texts USING "
            """fts5(heading, prose, code, tokenize="unicode61 tokenchars '_'")"""
        )
        self._db.executemany(
            "INSERT INTO texts (rowid, heading, prose, code) VALUES (?, ?, ?, ?)",
            [(number, *map(_indexed, row)) for number, row in enumerate(rows)],
        )

    def scores(self, *stems: str) -> dict[int, float]:
        """For each row that has these stems, side by side."""
        query = "SELECT rowid, -bm25(texts, 2.5, 1, 0.4) FROM texts WHERE texts MATCH ?"
        with self._lock:
            return dict(self._db.execute(query, [f'"{" ".join(stems)}"']))

    def scores_with_synonyms(self, word_stem: str) -> dict[int, float]:
        scores = self.scores(word_stem)
        for synonym in synonyms(word_stem):
            for number, score in self.scores(synonym).items():
                scores[number] = max(scores.get(number, 0), score * _SYNONYM)
        return scores

    def holding(self, phrase: Sequence[str]) -> int:
        return len(self.scores(*map(stem, phrase)))


def _indexed(text: str) -> str:
    """Without filler, so that a pair of words is found across it. A name's parts come last."""
    telling = [word for word in words(text) if word not in FILLER]
    parts = [part for word in telling if "_" in word for part in word.split("_")]
    return " ".join(map(stem, [*telling, *parts]))
