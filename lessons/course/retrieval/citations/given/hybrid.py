"""The search tool: keywords and meaning fused, over what a customer may read today."""

import json
from datetime import date

from keywords import KeywordIndex
from library import load_passages
from meaning import MeaningIndex

LIMIT = 3
DEPTH = 10
K = 60
SEARCH_TOOL = {
    "type": "function",
    "name": "search_documents",
    "description": "Search the shop's policies, manuals and notices.",
    "parameters": {
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
        "additionalProperties": False,
    },
    "strict": True,
}

public = [passage for passage in load_passages() if passage["audience"] == "public"]
indexes = [KeywordIndex(public), MeaningIndex(public)]


def search_documents(query):
    today, fused = date.today().isoformat(), {}
    for index in indexes:
        found = index.search(query)
        in_force = [each for each in found if each["starts"] <= today <= (each["ends"] or today)]
        for rank, passage in enumerate(in_force[:DEPTH], 1):
            plain = {key: passage[key] for key in ("id", "heading", "text")}
            fused.setdefault(passage["id"], plain | {"score": 0})["score"] += 1 / (K + rank)
    return sorted(fused.values(), key=lambda passage: -passage["score"])[:LIMIT]


def run_search(call):
    """The passages for one of the model's calls, each with id, heading, text and score."""
    try:
        query = str(json.loads(call.arguments)["query"])
    except (ValueError, KeyError, TypeError):
        return []
    print("Search:", query)
    return search_documents(query)
