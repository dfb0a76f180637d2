"""The shop's documents, cut into passages."""

import re
import sqlite3
from contextlib import closing

MAX_WORDS = 60
OVERLAP = 20


def windows(text):
    words = text.split()
    starts = range(0, max(len(words) - OVERLAP, 1), MAX_WORDS - OVERLAP)
    return [" ".join(words[start : start + MAX_WORDS]) for start in starts if words]


def split_document(document):
    title, parts = document["title"], re.split(r"(?m)^## (.*)$", document["text"])
    headings = [title, *(f"{title}: {heading}" for heading in parts[1::2])]
    pieces = [
        {"source": document["name"], "heading": heading, "text": text}
        for heading, section in zip(headings, parts[::2], strict=True)
        for text in windows(section)
    ]
    return [{"id": f"{document['name']}#{n}"} | piece for n, piece in enumerate(pieces, 1)]


def load_passages():
    """Of every document: id, source, heading and text, and its audience, starts and ends."""
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.row_factory = sqlite3.Row
        return [
            passage | {label: document[label] for label in ("audience", "starts", "ends")}
            for document in shop.execute("SELECT * FROM documents")
            for passage in split_document(document)
        ]
