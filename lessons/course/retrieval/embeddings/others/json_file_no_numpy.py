import hashlib
import heapq
import json
import math
import sys
from pathlib import Path

import openai
from agent import run_agent
from library import load_passages

CACHE = Path("cache.json")
api = openai.OpenAI(timeout=20)


def embed(texts):
    if not texts:
        return []
    data = api.embeddings.create(
        model="text-embedding-3-small", input=texts[:50], dimensions=256, encoding_format="float"
    ).data
    return [tuple(each.embedding) for each in sorted(data, key=lambda e: e.index)] + embed(texts[50:])


def cosine(one, other):
    return sum(a * b for a, b in zip(one, other)) / math.hypot(*one) / math.hypot(*other)


def search_documents(query):
    if query.split() == []:
        return []
    passages = load_passages()
    texts = [f"{each['text']} (From: {each['heading']})" for each in passages]
    keys = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    cache = json.loads(CACHE.read_text()) if CACHE.exists() else {}
    wanted = {key: text for key, text in zip(keys, texts) if key not in cache}
    *vectors, asked = embed([*wanted.values(), query.strip()])
    if wanted:
        cache.update(zip(wanted, vectors))
        CACHE.write_text(json.dumps(cache))
    scored = (
        dict(passage, score=round(cosine(cache[key], asked), 3))
        for passage, key in zip(passages, keys)
    )
    return heapq.nlargest(3, scored, key=lambda each: each["score"])


def ask(question):
    return run_agent(question, search_documents)


print("Answer:", ask(sys.argv[1] if len(sys.argv) > 1 else "Do you deliver abroad?"))
