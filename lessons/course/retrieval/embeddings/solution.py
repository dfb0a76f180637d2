import sys

import numpy as np
from agent import client, run_agent
from library import load_passages
from store import VectorStore

LIMIT = 3
EMBEDDING_MODEL = "text-embedding-3-small"
DIMENSIONS = 256
BATCH_SIZE = 50

store = VectorStore(EMBEDDING_MODEL, DIMENSIONS)


def embed(texts):
    """A vector for each text, in order, from requests of at most BATCH_SIZE texts."""
    vectors = []
    for start in range(0, len(texts), BATCH_SIZE):
        response = client.embeddings.create(
            model=EMBEDDING_MODEL, input=texts[start : start + BATCH_SIZE], dimensions=DIMENSIONS
        )
        vectors += [item.embedding for item in response.data]
    return vectors


def embed_once(texts):
    """The same, but only the texts that the store lacks are sent. It then keeps those too."""
    kept = store.load()
    missing = [text for text in texts if text not in kept]
    new = dict(zip(missing, embed(missing), strict=True))
    store.save(new)
    kept.update(new)
    return [kept[text] for text in texts]


passages = load_passages()
matrix = np.array(embed_once([f"{each['heading']}\n{each['text']}" for each in passages]))


def search_documents(query):
    """The LIMIT passages that are nearest to the query, each with its score. The best is first."""
    if not query.strip():
        return []
    [vector] = embed([query])
    scores = matrix @ vector
    best = np.argsort(-scores)[:LIMIT]
    return [passages[row] | {"score": float(scores[row])} for row in best]


def ask(question):
    return run_agent(question, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else "Do you deliver abroad?"
print("Answer:", ask(question))
