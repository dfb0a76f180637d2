import datetime
import sys
from collections import Counter
from functools import partial

import agent
from keywords import KeywordIndex
from library import load_passages
from meaning import MeaningIndex

PASSAGES = load_passages()
INDEXES = MeaningIndex(PASSAGES), KeywordIndex(PASSAGES)


def fuse(rankings):
    scores, by_id = Counter(), {}
    for ranking in rankings:
        scores.update({each["id"]: 1 / (61 + place) for place, each in enumerate(ranking)})
        by_id.update({each["id"]: each for each in ranking})
    return [dict(by_id[id], score=score) for id, score in scores.most_common()]


def readable(reader, today):
    day = datetime.date.fromisoformat
    return {
        each["id"]
        for each in PASSAGES
        if each["audience"] == "public" or each["audience"] == reader
        if day(each["starts"]) <= day(today) <= day(each["ends"] or "9999-12-31")
    }


def search(query, reader, today):
    ids = readable(reader, today)
    lists = [[each for each in index.search(query) if each["id"] in ids][:10] for index in INDEXES]
    keys = ("id", "source", "heading", "text", "score")
    return [{key: each[key] for key in keys} for each in fuse(lists)[:3]]


def ask(question, reader):
    today = datetime.datetime.now().strftime("%Y-%m-%d")
    return agent.run_agent(question, partial(search, reader=reader, today=today))


if __name__ == "__main__":
    default = "How much is SP2093? How much is express delivery?"
    print("Answer:", ask(sys.argv[1] if len(sys.argv) > 1 else default, "customer"))
