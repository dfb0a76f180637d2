"""Finds a vector for each row, from MiniLM's embeddings."""

import numpy as np

from tools.word_table.minilm import Matrix, MiniLM, unit
from tools.word_table.vocabulary import Row
from tools.word_table.wordnet import WordNet

_WIDTH = 256
_HALF_WEIGHT = 2e-4  # The share of running text at which a word's weight is halved.


def fit(rows: list[Row], wordnet: WordNet, model: MiniLM) -> Matrix:
    words = model.embed([row.text for row in rows])
    meanings = unit(np.array([_meaning(row, wordnet, model) for row in rows]))
    directions = unit(unit(words - words.mean(axis=0)) + unit(meanings - meanings.mean(axis=0)))
    spread, axes = np.linalg.eigh(directions.T @ directions)
    weights = np.array([[_HALF_WEIGHT / (_HALF_WEIGHT + row.share)] for row in rows])
    return weights * unit(directions @ axes[:, -_WIDTH:] / spread[-_WIDTH:] ** 0.25)


def _meaning(row: Row, wordnet: WordNet, model: MiniLM) -> Matrix:
    senses = wordnet.meanings(row.text)[:2]
    if row.meaning or not senses:
        return model.embed([row.meaning or row.text])[0]
    return np.array([uses for _, uses in senses]) @ model.embed([s.entry for s, _ in senses])
