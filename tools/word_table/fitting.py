"""Finds a vector for each row, such that a sentence's sum points where MiniLM's embedding does."""

import re

import numpy as np
from scipy.sparse import csr_array

from tools.word_table.minilm import Matrix, MiniLM, unit
from tools.word_table.vocabulary import Row
from tools.word_table.wordnet import WordNet

_WIDTH = 256
_DEFINITION = 0.7  # What a word's definitions count for, beside the word itself.
_HALF_WEIGHT = 2e-4  # The share of running text at which a word's first weight is halved.
_RESTRAINT = 1.0  # How firmly the regression holds a vector to its first guess.
_STEPS = 12
_NEAR_ENOUGH = 0.4  # The cosine from which a rare word shares a commoner one's row.


def share_rows(rows: list[Row], rare: list[Row], wordnet: WordNet, model: MiniLM) -> None:
    """Adds each rare word's spellings to the row of the nearest word in its definition."""
    directions = _directions(rows + rare, wordnet, model)
    places = {text: number for number, row in enumerate(rows) for text in row.spellings}
    for row, direction in zip(rare, directions[len(rows) :], strict=True):
        entries = " ".join(sense.entry for sense, _ in wordnet.meanings(row.text)[:2])
        found = [places[word] for word in re.findall(r"[a-z]+", entries) if word in places]
        cosines = directions[found] @ direction
        if found and cosines.max() >= _NEAR_ENOUGH:
            rows[found[cosines.argmax()]].spellings += row.spellings


def fit(rows: list[Row], wordnet: WordNet, model: MiniLM) -> Matrix:
    weights = np.array([[_HALF_WEIGHT / (_HALF_WEIGHT + row.share)] for row in rows], "f4")
    guesses = weights * _directions(rows, wordnet, model)
    places = {text: number for number, row in enumerate(rows) for text in row.spellings}
    read = {text: _read(text, places) for text in _sentences(rows, wordnet)}
    sentences = {text: found for text, found in read.items() if len(found) > 1}
    counts = _count(list(sentences.values()), len(rows))
    vectors = _regress(counts, _centred(model.embed(list(sentences))), guesses)
    for number, row in enumerate(rows):
        # MiniLM takes "turn up" for a kind of turning, so a phrase leans to its stated meaning.
        if found := _read(row.meaning, places):
            vectors[number] = vectors[number] / 3 + vectors[found].sum(axis=0) / len(found) ** 0.75
    directions = unit(vectors)
    _, axes = np.linalg.eigh(directions.T @ directions)
    return np.linalg.norm(vectors, axis=1, keepdims=True) * unit(vectors @ axes[:, -_WIDTH:])


def _directions(rows: list[Row], wordnet: WordNet, model: MiniLM) -> Matrix:
    """From each word's own embedding, and those of its two commonest definitions."""
    definitions = [
        {sense.entry: uses for sense, uses in wordnet.meanings(row.text)[:2] if not row.meaning}
        or {row.meaning or row.text: 1.0}
        for row in rows
    ]
    texts = list(dict.fromkeys(text for own in definitions for text in own))
    embedded = dict(zip(texts, model.embed(texts), strict=True))
    meanings = [sum(uses * embedded[text] for text, uses in own.items()) for own in definitions]
    words = model.embed([row.text for row in rows])
    return unit(_centred(words) + _DEFINITION * _centred(unit(np.array(meanings))))


def _centred(vectors: Matrix) -> Matrix:
    return unit(vectors - vectors.mean(axis=0))


def _sentences(rows: list[Row], wordnet: WordNet) -> list[str]:
    examples = [example for sense in wordnet.senses for example in sense.examples]
    senses = (sense for row in rows for sense, _ in wordnet.meanings(row.text))
    return examples + [sense.entry for sense in senses if not sense.is_name]


def _read(text: str, places: dict[str, int]) -> list[int]:
    """The rows of its words and phrases. Empty if a word that matters has no row."""
    found, words = [], re.findall(r"[a-z]+(?:'[a-z]+)?", text.lower())
    while words:
        word = words.pop(0)
        if words and f"{word} {words[0]}" in places:
            word = f"{word} {words.pop(0)}"
        elif word not in places:
            word = word.partition("'")[0]
        if word in places:
            found.append(places[word])
        elif len(word) > 3:
            return []
    return found


def _count(sentences: list[list[int]], rows: int) -> csr_array:
    """How often each sentence has each row."""
    columns, starts = np.concatenate(sentences), np.cumsum([0, *map(len, sentences)])
    return csr_array((np.ones(len(columns), "f4"), columns, starts), (len(sentences), rows))


def _regress(counts: csr_array, targets: Matrix, guesses: Matrix) -> Matrix:
    """Ridge regression on the error in each sentence's direction, by conjugate gradients."""
    scaled = csr_array(counts.multiply(1 / np.linalg.norm(counts @ guesses, axis=1)[:, None]))
    sums = scaled @ guesses
    errors = targets - sums * (sums * targets).sum(axis=1, keepdims=True)
    normal = csr_array(scaled.T @ scaled)
    diagonal = normal.diagonal()[:, None] + _RESTRAINT
    vectors, residual = guesses.copy(), scaled.T @ errors
    step = residual / diagonal
    size = (residual * step).sum()
    for _ in range(_STEPS):
        effect = normal @ step + _RESTRAINT * step
        distance = size / (step * effect).sum()
        vectors += distance * step
        residual -= distance * effect
        last, size = size, (residual**2 / diagonal).sum()
        step = residual / diagonal + size / last * step
    return vectors
