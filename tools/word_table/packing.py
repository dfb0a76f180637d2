"""Writes the table in the form that `word_table.py` describes and reads."""

from zlib import crc32

import numpy as np

from tools.word_table.minilm import Matrix, unit
from tools.word_table.vocabulary import Row

# Sixteen even steps fit a normal distribution best when each is a third of its deviation.
_STEP = 0.335


def pack(rows: list[Row], vectors: Matrix) -> bytes:
    places = {text: number for number, row in enumerate(rows) for text in row.spellings}
    beginnings = {text.split()[0] for text in places if " " in text}
    by_hash: dict[int, int] = {}
    for text, number in places.items():  # Of two with one hash, the commoner comes first.
        by_hash.setdefault(crc32(text.encode()), 2 * number + (text in beginnings))
    hashes = sorted(by_hash)

    # A rotation keeps every cosine. It gives each dimension a like spread, which the steps need.
    width = vectors.shape[1]
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))
    steps = np.floor(unit(vectors @ rotation) * width**0.5 / _STEP + 8).clip(0, 15).astype("u1")
    lengths = np.linalg.norm(vectors, axis=1)
    weights = np.rint(255 * lengths / np.quantile(lengths, 0.999)).clip(1, 255).astype("u1")
    return b"".join(
        [
            len(hashes).to_bytes(4, "little"),
            np.array(hashes, "<u4").tobytes(),
            np.array([by_hash[key] for key in hashes], "<u2").tobytes(),
            np.column_stack([weights, steps[:, ::2] << 4 | steps[:, 1::2]]).tobytes(),
        ]
    )
