"""Search of passages by their embeddings, which are kept in vectors.db."""

import sqlite3
from contextlib import closing
from functools import lru_cache

import numpy as np
import openai

MODEL = "text-embedding-3-small"
DIMENSIONS = 256
BATCH_SIZE = 200
KIND = f"{MODEL}/{DIMENSIONS}"

client = openai.OpenAI(timeout=30)
kept = {}


def embed(texts):
    response = client.embeddings.create(model=MODEL, input=texts, dimensions=DIMENSIONS)
    return np.array([item.embedding for item in response.data], dtype=np.float32)


def embed_once(texts):
    """A vector for each text. Only those that no earlier run has embedded are sent."""
    with closing(sqlite3.connect("vectors.db")) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (kind, key, vector, UNIQUE (kind, key))")
        for key, vector in db.execute("SELECT key, vector FROM vectors WHERE kind = ?", (KIND,)):
            kept[key] = np.frombuffer(vector, dtype=np.float32)
        new = [text for text in dict.fromkeys(texts) if text not in kept]
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            kept.update(zip(batch, embed(batch), strict=True))
            rows = [(KIND, text, kept[text].tobytes()) for text in batch]
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            db.commit()
    return np.array([kept[text] for text in texts])


@lru_cache(maxsize=1000)
def embed_query(query):
    """What customers ask is not written to the file."""
    return kept[query] if query in kept else embed([query])[0]


class MeaningIndex:
    def __init__(self, passages):
        self.passages = list(passages)
        self.matrix = embed_once([f"{each['heading']}\n{each['text']}" for each in self.passages])

    def search(self, query):
        """Every passage, with its similarity to the query as its score. The best is first."""
        if not query.strip():
            return []
        scores = (self.matrix @ embed_query(query)).tolist()
        best = sorted(range(len(scores)), key=lambda row: -scores[row])
        return [self.passages[row] | {"score": round(scores[row], 3)} for row in best]
