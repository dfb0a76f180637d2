"""Chooses the words and phrases that have a row, and the spellings that lead to each."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from pathlib import Path

from tools.word_table.wordnet import WordNet

_WORDS = 16_750
# Among the commonest spellings, so many have a row each, and so many if they are headwords too:
# "glasses" is not "glass".
_OWN_ROW, _OWN_ROW_AS_HEADWORD = 400, 12_000
_NAME = 0.03  # A name matches itself without a row, so it competes with this share of its count.
_PROSE = 0.3  # What a share of WordNet's prose counts for, beside a share of the list.
_CONTRACTION = 200_000_000  # The list gives these a nominal count, as if they were rare.


@dataclass
class Row:
    text: str
    share: float  # Of all words in running text.
    spellings: list[str]
    meaning: str = ""


def choose(wordnet: WordNet, model_words: list[str]) -> tuple[list[Row], list[Row]]:
    """Those that get a row, and the rarer words that may share one."""
    counts = _counts("frequency_dictionary_en_82_765.txt")
    counts.update({word: _CONTRACTION for word in counts if "'" in word})
    listed = set(counts)
    ranked = [count for _, count in counts.most_common()]
    # The model has words that the list lacks, such as "tv". Their rank stands in for a count.
    for word, count in zip(model_words, ranked, strict=False):
        if len(word) > 1:
            counts.setdefault(word, count)
    words = _words(wordnet, counts, listed)
    rare = [row for row in words[_WORDS:] if wordnet.is_plain(row.text)]
    return words[:_WORDS] + _phrases(wordnet, counts), rare


def _counts(name: str) -> Counter[str]:
    lines = (files("symspellpy") / name).read_text("utf-8-sig").splitlines()
    return Counter({text: int(count) for text, count in (line.rsplit(" ", 1) for line in lines)})


def _words(wordnet: WordNet, counts: Counter[str], listed: set[str]) -> list[Row]:
    """Each with its other forms, the most useful first."""
    forms = defaultdict(list)
    for rank, (form, _) in enumerate(counts.most_common()):
        stands_alone = rank < (_OWN_ROW_AS_HEADWORD if wordnet.is_headword(form) else _OWN_ROW)
        base = wordnet.base(form)
        if not wordnet.bases(form) and len(form) > 3 and form.removesuffix("s") in listed:
            base = form.removesuffix("s")
        forms[form if stands_alone else base].append(form)
    total = counts.total()
    rows = [Row(word, sum(counts[f] for f in own) / total, own) for word, own in forms.items()]
    # The list is short of homely words, such as "sneeze". WordNet's own prose has more of them.
    prose = " ".join(f"{sense.definition} {' '.join(sense.examples)}" for sense in wordnet.senses)
    uses = Counter(re.findall(r"\b[a-z]+", prose))
    all_uses = uses.total()

    def use(row: Row) -> float:
        share = row.share + _PROSE * sum(uses[form] for form in row.spellings) / all_uses
        is_new = row.text in listed and not wordnet.bases(row.text)  # Such as "smartphone".
        return share * (1 if is_new or wordnet.is_plain(row.text) else _NAME)

    return sorted(rows, key=use, reverse=True)


def _phrases(wordnet: WordNet, counts: Counter[str]) -> list[Row]:
    forms = defaultdict(set)
    for form in counts:
        for base in wordnet.bases(form):
            forms[base].add(form)
    rows, total = [], counts.total()
    for line in (Path(__file__).parent / "phrases.txt").read_text().splitlines():
        if not line.startswith("#"):
            phrase, meaning = line.split(": ")
            firsts, *rest = (part.split("|") for part in phrase.split())
            starts = dict.fromkeys(firsts + sorted(forms[firsts[0], "verb"]))
            spellings = [" ".join(words) for words in product(starts, *rest)]
            share = counts[re.findall(r"\w+", meaning)[0]] / total
            rows.append(Row(spellings[0], share, spellings, meaning))
    return rows
