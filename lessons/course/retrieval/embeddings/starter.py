import sys

import numpy as np
from agent import client, run_agent
from keywords import KeywordIndex
from library import load_passages
from store import VectorStore

LIMIT = 3
EMBEDDING_MODEL = "text-embedding-3-small"
DIMENSIONS = 256
BATCH_SIZE = 50

store = VectorStore(EMBEDDING_MODEL, DIMENSIONS)


def embed(texts):
    """A vector for each text, in order, from requests of at most BATCH_SIZE texts."""
    # TODO 1


def embed_once(texts):
    """The same, but only the texts that the store lacks are sent. It then keeps those too."""
    # TODO 4


passages = load_passages()
# TODO 2: embed each passage's heading and text.


def search_documents(query):
    """The LIMIT passages that are nearest to the query, each with its score. The best is first."""
    # TODO 3: search by meaning instead.
    return KeywordIndex(passages).search(query)[:LIMIT]


def ask(question):
    return run_agent(question, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else "Do you deliver abroad?"
print("Answer:", ask(question))
