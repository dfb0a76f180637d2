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
    # TODO 1


def may_read(passage, reader, today):
    """Whether the passage is for this reader, and in force on this day."""
    # TODO 3


def search(query, reader, today):
    """The best LIMIT passages that the reader may read, by keyword and by meaning together."""
    # TODO 2 and 4
    return by_meaning.search(query)[:LIMIT]


def ask(question, reader):
    # TODO 5: give the agent a function of the query alone, which searches for this reader today.
    return run_agent(question, lambda query: search(query, "staff", "2026-01-01"))


QUESTION = "How much is SP2093? How much is express delivery?"
question = sys.argv[1] if len(sys.argv) > 1 else QUESTION
# A real shop takes the role from its login, and never from the message.
print("Answer:", ask(question, "customer"))
