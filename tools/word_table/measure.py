"""Prints the recall and the speed that docs/embeddings.md gives.

It needs the project's own requirements, and those that `__main__.py` names.
"""

import json
import random
import statistics
import time
from collections.abc import Callable

from lessons.lab.examiner.model.openai import vectors
from lessons.lab.examiner.model.service import Service
from tests.lab.embeddings.recall import PLAIN, REWORDED, by_keywords, by_vectors, cases, recall
from tools.word_table.minilm import MiniLM

_PARTS = ("tuning", "held_out")


def print_recall() -> None:
    def search(vector: Callable[[str, int], list[float]], dimensions: int) -> object:
        return by_vectors(lambda texts: [vector(text, dimensions) for text in texts])

    model = MiniLM()
    searches = {"FTS5": by_keywords}
    searches |= {f"practice, {size}": search(vectors.vector, size) for size in (1536, 128, 64)}
    searches["MiniLM"] = by_vectors(lambda texts: model.embed(texts).tolist())
    for part in _PARTS:
        chosen = cases(part)
        print(f"{part}, {len(chosen)} passages: plain at 1 and 3, then reworded at 1 and 3")
        for name, one in searches.items():
            shares = recall(one, chosen, PLAIN) + recall(one, chosen, REWORDED)
            print(f"  {name:16}", *(f"{share:5.0%}" for share in shares))


def print_speed() -> None:
    passages = [case[0] for part in _PARTS for case in cases(part)]
    chance = random.Random(0)
    texts = [" ".join(" ".join(chance.sample(passages, 6)).split()[:60]) for _ in range(200)]
    body = json.dumps({"model": "m", "input": texts, "encoding_format": "base64"}).encode()
    for state in ("empty", "full"):
        times = []
        for _ in range(21):
            if state == "empty":
                for cached in (vectors._word, vectors._phrase, vectors._part):
                    cached.cache_clear()
            start = time.process_time()
            Service(None).answer("POST", "/v1/embeddings", body)
            times.append(time.process_time() - start)
        print(f"200 passages of 60 words, caches {state}: {statistics.median(times) * 1000:.0f} ms")


if __name__ == "__main__":
    print_recall()
    print_speed()
