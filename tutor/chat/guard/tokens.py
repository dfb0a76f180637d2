"""Code as short runs of tokens, which stay the same however it is named or laid out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

Gram = tuple[str, ...]

ANY_NAME = "_"
TOKEN = re.compile(r"""\w+|[^\w\s"'`,#;*\\]""")
_GRAM = 4


def tokens(code: str) -> list[str]:
    """Words and signs. Spacing, case, quotes, commas, comment marks and stars say nothing."""
    return TOKEN.findall(code.casefold())


def grams(words: Sequence[str], vocabulary: frozenset[str] | None = None) -> list[Gram]:
    """With a vocabulary, every other name reads as ANY_NAME, which sees through renaming."""
    if vocabulary is not None:
        words = [w if w in vocabulary or not w.isidentifier() else ANY_NAME for w in words]
    return list(zip(*(words[start:] for start in range(_GRAM)), strict=False))


@dataclass(frozen=True)
class Reading:
    """One right program."""

    vocabulary: frozenset[str] | None
    whole: frozenset[Gram]
    secret: frozenset[Gram]
    # How many secret runs give it away, and how long a matching stretch must be to count.
    enough: int
    shortest: int

    def stretches(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The start and end of each stretch of the words that this program has too."""
        start = 0
        for matches, group in groupby(gram in self.whole for gram in grams(words, self.vocabulary)):
            size = len(list(group))
            if matches:
                yield start, start + size + _GRAM - 1
            start += size
