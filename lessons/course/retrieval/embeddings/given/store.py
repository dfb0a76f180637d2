"""Vectors that outlast a run, in the file vectors.db."""

import sqlite3
from array import array
from contextlib import closing


class VectorStore:
    """Keeps each model's vectors apart, because two models' cannot be compared."""

    def __init__(self, model, dimensions):
        self.kind = f"{model}/{dimensions}"

    def load(self):
        """All that has been saved: a dictionary of vectors, each a list of numbers, by key."""
        with closing(self.connect()) as db:
            rows = db.execute("SELECT key, vector FROM vectors WHERE kind = ?", (self.kind,))
            return {key: array("f", vector).tolist() for key, vector in rows}

    def save(self, vectors):
        """Add a dictionary of vectors to those. Each key is a string."""
        rows = [(self.kind, key, array("f", vector).tobytes()) for key, vector in vectors.items()]
        with closing(self.connect()) as db, db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def connect(self):
        db = sqlite3.connect("vectors.db")
        db.execute("CREATE TABLE IF NOT EXISTS vectors (kind, key, vector, UNIQUE (kind, key))")
        return db
