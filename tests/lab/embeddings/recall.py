"""How often a search ranks the right passage first, and among the first three."""

import re
import sqlite3
import tomllib
from contextlib import closing
from operator import mul
from pathlib import Path

PLAIN, REWORDED = 1, 2


def cases(part):
    """Each is a passage, a question that uses its terms, and a question in other words."""
    subjects = tomllib.loads((Path(__file__).parent / f"{part}.toml").read_text())
    return [case for subject in subjects.values() for case in subject]


def by_keywords(passages, questions):
    """For each question, the numbers of the passages that have any of its words, best first."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE passages USING fts5(text, tokenize=porter)")
        db.executemany("INSERT INTO passages(rowid, text) VALUES (?, ?)", enumerate(passages))
        search = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages)"
        queries = (" OR ".join(re.findall(r"\w+", question.lower())) for question in questions)
        return [[number for (number,) in db.execute(search, [query])] for query in queries]


def by_vectors(embed):
    """A search like `by_keywords`, from a function that embeds a list of texts."""

    def search(passages, questions):
        index = embed(passages)
        scores = ([sum(map(mul, asked, one)) for one in index] for asked in embed(questions))
        return [sorted(range(len(index)), key=row.__getitem__, reverse=True) for row in scores]

    return search


def recall(search, chosen, kind):
    """At 1 and at 3, with every passage of the chosen cases in the index."""
    rankings = search([case[0] for case in chosen], [case[kind] for case in chosen])
    return tuple(
        sum(right in ranking[:depth] for right, ranking in enumerate(rankings)) / len(chosen)
        for depth in (1, 3)
    )
