"""English as the search reads it."""

import re
import threading
from functools import lru_cache
from importlib import resources

import snowballstemmer

_stemmer, _stemming = snowballstemmer.stemmer("english"), threading.Lock()
_LONGEST_WORD = 40


def words(text: str) -> list[str]:
    """A name in code is one word, whether its parts are joined by `_` or by capitals."""
    text = text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = re.sub(r"(?<=n)'(?=t\b)|(?<=\w)'(?:s|m|re|ve|ll|d)\b", "", text)
    return [word[:_LONGEST_WORD] for word in re.findall(r"[^\W_]+(?:_[^\W_]+)*", text)]


def proper_names(text: str) -> set[str]:
    """Words with a capital that do not begin a sentence."""
    return {name.casefold() for name in re.findall(r"(?<=\w )[A-Za-z]*[A-Z]\w*", text)}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    with _stemming:  # The stemmer keeps its word in itself.
        return word if "_" in word else str(_stemmer.stemWord(word))


def _lines(name: str) -> list[list[str]]:
    text = (resources.files(__package__) / name).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


FILLER = frozenset(word for line in _lines("filler.txt") for word in line)
_GROUPS = [{stem(word) for word in line} for line in _lines("synonyms.txt")]


def synonyms(word_stem: str) -> set[str]:
    return {each for group in _GROUPS if word_stem in group for each in group} - {word_stem}
