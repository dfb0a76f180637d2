import sys
from datetime import date
from functools import cache

from agent import run_agent
from keywords import KeywordIndex
from library import load_passages
from meaning import MeaningIndex


def fuse(rankings):
    def score(id):
        places = ([each["id"] for each in ranking] for ranking in rankings)
        return sum(1 / (60 + ids.index(id) + 1) for ids in places if id in ids)

    unique = {each["id"]: each for ranking in rankings for each in ranking}
    fused = [{**each, "score": score(id)} for id, each in unique.items()]
    return sorted(fused, key=lambda each: (-each["score"], each["id"]))


@cache
def indexes(reader, today):
    """What a reader may not read is never indexed for them."""
    passages = [
        each
        for each in load_passages()
        if each["audience"] in {"public", reader}
        and each["starts"] <= today <= (each["ends"] or today)
    ]
    return KeywordIndex(passages), MeaningIndex(passages)


def search(query, reader, today):
    return fuse([index.search(query)[:10] for index in indexes(reader, today)])[:3]


def ask(question, reader="customer"):
    return run_agent(question, lambda query: search(query, reader, str(date.today())))


print("Answer:", ask(*sys.argv[1:2] or ["How much is SP2093? How much is express delivery?"]))
