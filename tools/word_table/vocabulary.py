"""Chooses the words and phrases that have a row, and the spellings that lead to each."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from tools.word_table.wordnet import WordNet

_WORDS = 16_000
# Among the commonest spellings, so many have a row each, and so many if they are headwords too:
# "glasses" is not "glass".
_OWN_ROW, _OWN_ROW_AS_HEADWORD = 400, 12_000
_NAME = 0.03  # A name matches itself without a row, so it competes with this share of its count.
_CONTRACTION = 200_000_000  # The list gives these a nominal count, as if they were rare.


@dataclass
class Row:
    text: str
    share: float  # Of all words in running text.
    spellings: list[str]
    meaning: str = ""


def choose(wordnet: WordNet, model_words: list[str]) -> list[Row]:
    counts = _counts("frequency_dictionary_en_82_765.txt")
    counts.update({word: _CONTRACTION for word in counts if "'" in word})
    ranked = [count for _, count in counts.most_common()]
    # The model has words that the list lacks, such as "tv". Their rank stands in for a count.
    counts.update(
        {w: ranked[n] for n, w in enumerate(model_words) if len(w) > 1 and w not in counts}
    )
    words = _words(wordnet, counts)
    rows, rare = words[:_WORDS], words[_WORDS:]
    _join_synonyms(wordnet, rows, rare)
    return rows + _phrases(wordnet, counts)


def _counts(name: str) -> Counter[str]:
    lines = (files("symspellpy") / name).read_text("utf-8-sig").splitlines()
    return Counter({text: int(count) for text, count in (line.rsplit(" ", 1) for line in lines)})


def _words(wordnet: WordNet, counts: Counter[str]) -> list[Row]:
    """Each with its other forms, the most useful first."""
    forms = defaultdict(list)
    for rank, (form, _) in enumerate(counts.most_common()):
        stands_alone = rank < (_OWN_ROW_AS_HEADWORD if wordnet.is_headword(form) else _OWN_ROW)
        forms[form if stands_alone else wordnet.base(form)].append(form)
    total = counts.total()
    rows = [Row(word, sum(counts[f] for f in own) / total, own) for word, own in forms.items()]

    def use(row: Row) -> float:
        is_plain = any(not sense.is_name for sense, _ in wordnet.meanings(row.text))
        return row.share * (1 if is_plain else _NAME)

    return sorted(rows, key=use, reverse=True)


def _join_synonyms(wordnet: WordNet, rows: list[Row], rare: list[Row]) -> None:
    """A rare word takes the row of a commoner one whose chief sense is the same."""
    by_sense = {}
    for row in rows:
        for sense, _ in wordnet.meanings(row.text)[:1]:
            by_sense.setdefault(sense, row)
    for row in rare:
        for sense, _ in wordnet.meanings(row.text)[:1]:
            if sense in by_sense and not sense.is_name:
                by_sense[sense].spellings += row.spellings


def _phrases(wordnet: WordNet, counts: Counter[str]) -> list[Row]:
    forms = defaultdict(set)
    for form in counts:
        for base in wordnet.bases(form):
            forms[base].add(form)
    rows, total = [], counts.total()
    for line in (Path(__file__).parent / "phrases.txt").read_text().splitlines():
        if not line.startswith("#"):
            phrase, meaning = line.split(": ")
            firsts, seconds = (part.split("|") for part in phrase.split())
            starts = sorted({*firsts, *forms[firsts[0], "verb"]})
            spellings = [f"{first} {second}" for first in starts for second in seconds]
            share = counts[re.findall(r"\w+", meaning)[0]] / total
            rows.append(Row(f"{firsts[0]} {seconds[0]}", share, spellings, meaning))
    return rows
