import re
import sqlite3
import sys

from agent import run_agent
from library import load_documents

LIMIT = 3
INSTRUCTIONS = (
    "You are a shop's help desk. Answer only from the shop's documents. "
    "If they do not say, say that you do not know."
)

index = sqlite3.connect(":memory:")
index.row_factory = sqlite3.Row
# TODO 1: create an FTS5 table with each document's name, title and text, and fill it.


def match_expression(query):
    # TODO 4: quote each word of the query, and join the words with OR.
    return query


def search_documents(query):
    # TODO 2: return the best LIMIT documents for match_expression(query), with their scores.
    # TODO 5: return an empty list for a query that has no words.
    return []


# TODO 3: describe search_documents here, and take the documents out of the instructions below.
tools = []


def ask(question):
    everything = "\n\n".join(f"# {each['title']}\n{each['text']}" for each in load_documents())
    instructions = f"{INSTRUCTIONS}\n\n{everything[:4000]}"  # About 1,000 tokens.
    return run_agent(question, instructions, tools, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else 'Will my 15" laptop fit in the backpack?'
print("Answer:", ask(question))
