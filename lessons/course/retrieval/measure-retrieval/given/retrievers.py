"""The golden questions, and four retrievers to measure on them.

A retriever takes a query and returns a list of passages, best first.
"""

import json
from datetime import date
from functools import lru_cache
from pathlib import Path

from keywords import KeywordIndex
from library import load_passages
from meaning import MeaningIndex, embed_once

DEPTH = 10
K = 60

GOLDEN = json.loads(Path("golden.json").read_text())
embed_once([each["question"] for each in GOLDEN])  # In one request, and not in one each.

today = date.today().isoformat()
passages = [
    each
    for each in load_passages()
    if each["audience"] == "public" and each["starts"] <= today <= (each["ends"] or today)
]
openings = [each for each in passages if each["id"].endswith("#1")]
by_keyword, by_meaning = KeywordIndex(passages), MeaningIndex(passages)
by_opening = KeywordIndex(openings)


@lru_cache(maxsize=1000)
def best(index, query):
    return tuple(index.search(query)[:DEPTH])


def keywords(query):
    return list(best(by_keyword, query))


def meaning(query):
    return list(best(by_meaning, query))


def hybrid(query):
    fused = {}
    for ranking in (keywords(query), meaning(query)):
        for rank, passage in enumerate(ranking, 1):
            fused.setdefault(passage["id"], passage | {"score": 0})["score"] += 1 / (K + rank)
    return sorted(fused.values(), key=lambda passage: -passage["score"])[:DEPTH]


def quick(query):
    """It needs no embeddings, and indexes only each document's first passage."""
    return list(best(by_opening, query))


RETRIEVERS = {"keywords": keywords, "meaning": meaning, "hybrid": hybrid, "quick": quick}
