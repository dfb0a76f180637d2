"""Simulated embeddings. A text's vector is the weighted sum of a fixed direction for each word.

Words of like meaning have like directions, so a paraphrase is near. Word order and negation are
lost. The sum is made in whole numbers, so that every machine gives the same vector.
"""

import hashlib
import math
import re
import unicodedata
from functools import lru_cache
from operator import mul

from lessons.lab.examiner.model.openai.word_table import WIDTH, look_up, numbers

# The weights of what the table lacks. Its own run from 1 to 255.
_UNKNOWN_WORD, _LETTERS, _DIGITS = 110, 40, 8
_LONGEST_LETTERS = 2  # Up to this length, an unknown word is taken for part of a code.
_LONGEST_WORD = 40
_LONGEST_TEXT = 500_000  # More could overflow a counter.

# One large integer holds a 32-bit counter for each dimension, so adding two adds them all at once.
_ONES = int.from_bytes(b"\1\0\0\0" * WIDTH, "little")
_SIGN_BITS = _ONES << 31
# A direction's numbers, 0 to 15, are multiplied by 4 and centred: all even, and none is 0.
_CENTRE = 30 * _ONES
_QUADRUPLE = bytes.maketrans(b"0123456789abcdef", bytes(range(0, 64, 4)))

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[^\w']+")
_PARTS = re.compile(rb"\d+|[^\d']+")
_ENDING = re.compile(rb"(?<=...)(?:ing|e[ds]?|s)$")
_SPACED = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "'" else 32 for b in range(256))


def similarity(a: str, b: str) -> float:
    """The cosine of two texts' simulated embeddings at their full size: from -1 to 1."""
    one, other = _sums(a), _sums(b)
    return _dot(one, other) / math.sqrt(_dot(one, one) * _dot(other, other))


def vector(text: str, dimensions: int) -> list[float]:
    """Of length 1. A shorter one is the start of a longer, scaled, as at the real service."""
    return (period(text, dimensions) * math.ceil(dimensions / WIDTH))[:dimensions]


def period(text: str, dimensions: int) -> list[float]:
    """The numbers that a vector of so many dimensions begins with, and then repeats."""
    sums = _sums(text)
    repeats, rest = divmod(dimensions, WIDTH)
    scale = 1 / math.sqrt(repeats * _dot(sums, sums) + _dot(sums[:rest], sums[:rest]))
    return [value * scale for value in sums[:dimensions]]


def _dot(one: list[int], other: list[int]) -> int:
    return sum(map(mul, one, other))


def _sums(text: str) -> list[int]:
    # Each term adds an even number, so a counter that starts at 1 never ends at 0.
    counters = sum(_terms(text), _SIGN_BITS + _ONES) ^ _SIGN_BITS
    return numbers("i", counters.to_bytes(4 * WIDTH, "little")).tolist()


def _terms(text: str) -> list[int]:
    """The counters of each word, or of each phrase in place of its two words."""
    terms: list[int] = []
    beginning = b""
    for word in _words(text):
        if beginning and (phrase := _phrase(beginning + b" " + word)):
            terms[-1], beginning = phrase, b""
        else:
            counters, beginning = _word(word)
            terms.append(counters)
    return terms or [_unknown(text.strip().encode(errors="replace"))]


def _words(text: str) -> list[bytes]:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = _BETWEEN_WORDS.sub(" ", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return text[:_LONGEST_TEXT].casefold().encode().translate(_SPACED).split()


@lru_cache(maxsize=4096)
def _word(word: bytes) -> tuple[int, bytes]:
    """Its counters, and the word again if a phrase may begin with it."""
    if entry := look_up(word):
        return _counters(entry.weight, entry.direction), word if entry.begins_phrase else b""
    # Such as "kt2291" or "shop's".
    return sum(map(_part, _PARTS.findall(word[:_LONGEST_WORD]))), b""


@lru_cache(maxsize=4096)
def _phrase(words: bytes) -> int | None:
    entry = look_up(words)
    return _counters(entry.weight, entry.direction) if entry else None


@lru_cache(maxsize=1024)
def _part(part: bytes) -> int:
    entry = look_up(part)
    return _counters(entry.weight, entry.direction) if entry else _unknown(part)


def _unknown(word: bytes) -> int:
    """With a direction drawn from its hash, a word is near only itself and its other forms."""
    if word.isdigit():
        weight = _DIGITS
    else:
        weight = _UNKNOWN_WORD if len(word) > _LONGEST_LETTERS else _LETTERS
    return _counters(weight, hashlib.shake_128(_ENDING.sub(b"", word)).digest(WIDTH // 2))


def _counters(weight: int, direction: bytes) -> int:
    spread = bytearray(4 * WIDTH)
    spread[::4] = direction.hex().encode().translate(_QUADRUPLE)
    return weight * (int.from_bytes(spread, "little") - _CENTRE)
