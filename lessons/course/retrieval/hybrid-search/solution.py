import sys
from datetime import date

from agent import run_agent
from keywords import KeywordIndex
from library import load_passages
from meaning import MeaningIndex

LIMIT = 3
DEPTH = 10
K = 60

passages = load_passages()
by_keyword = KeywordIndex(passages)
by_meaning = MeaningIndex(passages)


def fuse(rankings):
    """One ranking from several: each passage once, with a new score, and the best first."""
    fused = {}
    for ranking in rankings:
        for rank, passage in enumerate(ranking, 1):
            entry = fused.setdefault(passage["id"], passage | {"score": 0})
            entry["score"] += 1 / (K + rank)
    return sorted(fused.values(), key=lambda passage: passage["score"], reverse=True)


def may_read(passage, reader, today):
    """Whether the passage is for this reader, and in force on this day."""
    is_theirs = passage["audience"] in ("public", reader)
    has_started = passage["starts"] <= today
    has_ended = passage["ends"] is not None and passage["ends"] < today
    return is_theirs and has_started and not has_ended


def search(query, reader, today):
    """The best LIMIT passages that the reader may read, by keyword and by meaning together."""
    rankings = []
    for index in (by_keyword, by_meaning):
        allowed = [each for each in index.search(query) if may_read(each, reader, today)]
        rankings.append(allowed[:DEPTH])
    return fuse(rankings)[:LIMIT]


def ask(question, reader):
    def search_for_reader(query):
        return search(query, reader, date.today().isoformat())

    return run_agent(question, search_for_reader)


QUESTION = "How much is SP2093? How much is express delivery?"
question = sys.argv[1] if len(sys.argv) > 1 else QUESTION
# A real shop takes the role from its login, and never from the message.
print("Answer:", ask(question, "customer"))
