"""Which of the glossary's terms a question names, once its slips of the hand are mended."""

import re
from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lessons.reference.glossary import Entry, Glossary
from lessons.reference.texts import Texts
from lessons.reference.words import FILLER, proper_names, stem, synonyms, words

_MOST_WORDS = 60
_LONGEST_TERM = 6
# A short word is taken for a slip only of one that this many texts hold.
_WELL_KNOWN = 5
# A name from code that this many texts hold is also an everyday word, as "pass" is.
_EVERYDAY = 14
# A term that this share of the texts hold, such as "model", is not a longer question's subject.
_EVERYWHERE = 0.15
_COMPARING = {"between", "vs", "versus"}


class Vocabulary:
    def __init__(self, glossary: Glossary, texts: Texts, more_words: set[str]) -> None:
        self._texts = texts
        self._words = sorted(texts.words | FILLER)
        self._stems = {stem(word) for word in texts.words | more_words}
        self._terms = _terms(glossary)
        self._signs = {
            spelling.strip("`"): entry
            for entry in glossary.entries
            for spelling in entry.spellings
            if re.fullmatch(r"`(?:\W+|\W\w)`", spelling)
        }

    def read(self, question: str) -> list[str]:
        names, typed = proper_names(question), words(question)[:_MOST_WORDS]
        return [word if word in names and len(word) < 7 else self._mended(word) for word in typed]

    def knows(self, word: str) -> bool:
        is_plain = word in FILLER or word.isdecimal()
        return is_plain or stem(word) in self._stems or bool(synonyms(stem(word)))

    def named_in(self, question: str, asked: list[str], near: str) -> tuple[list[Entry], list[str]]:
        """The rarest first, by the longest spelling at each place; and the words left over."""
        named = [(0, entry) for sign, entry in self._signs.items() if _has_sign(question, sign)]
        others, at = [], 0
        while at < len(asked):
            for size in range(min(_LONGEST_TERM, len(asked) - at), 0, -1):
                phrase = asked[at : at + size]
                entries = self._terms.get(_term_key(phrase), [])
                if entries and self._is_a_name(phrase, entries, question, asked):
                    best = max(entries, key=lambda entry: _fit(entry, question, near))
                    named.append((self._texts.holding(phrase), best))
                    at += size
                    break
            else:
                others += [] if asked[at] in FILLER else [asked[at]]
                at += 1
        if others:
            named = [pair for pair in named if pair[0] < self._texts.count * _EVERYWHERE]
        named.sort(key=lambda pair: pair[0])
        return list(dict.fromkeys(entry for _, entry in named)), others

    def _mended(self, word: str) -> str:
        if self.knows(word) or len(word) < 4:
            return word
        choices = [each for each in self._words if each[0] == word[0]]
        slips = 1 if len(word) < 8 else 2
        near = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        # A missing or misplaced letter is likelier than a wrong one, which makes many real words.
        likely = [
            (far, unshared, each)
            for each, far, _ in near
            for unshared in [len(set(word) ^ set(each))]
            if set(word) <= set(each) or (len(word) > 5 and far + unshared <= 3)
            if len(word) > 5 or each in FILLER or self._texts.holding([each]) >= _WELL_KNOWN
        ]
        return min(likely)[2] if likely else word

    def _is_a_name(
        self, phrase: list[str], entries: list[Entry], question: str, asked: list[str]
    ) -> bool:
        if not (telling := set(phrase) - FILLER):
            return _is_meant_as_code(question, phrase)
        spellings = [each for entry in entries for each in entry.spellings if "`" not in each]
        if _term_key(phrase) in map(_term_key, map(words, spellings)) or not phrase[0].isalpha():
            return True
        is_everyday = len(phrase) == 1 and self._texts.holding(phrase) >= _EVERYDAY
        is_alone = telling == set(asked) - FILLER
        is_compared = len(asked) < 9 and bool(_COMPARING.intersection(asked))
        return not is_everyday or is_alone or is_compared or _is_meant_as_code(question, phrase)


def _terms(glossary: Glossary) -> dict[str, list[Entry]]:
    terms = defaultdict(list)
    for entry in glossary.entries:
        for spelling in entry.spellings:
            if len(key := _term_key(words(spelling.removeprefix("the ")))) > 1:
                terms[key].append(entry)
    return terms


def _term_key(phrase: list[str]) -> str:
    """The same for `stop_reason`, "stop reasons" and "stopreason"."""
    return stem("".join(phrase).replace("_", "")) if phrase else ""


def _fit(entry: Entry, question: str, near: str) -> tuple[int, bool, bool]:
    """Among entries whose spellings read alike, such as "tool use" and `tool_use`."""
    typed = [
        name
        for name in (each.strip("`") for each in entry.spellings)
        if name in question
        and not (name.isalpha() and name.islower() and f"`{name}" not in question)
    ]
    return max(map(len, typed), default=0), "`" not in entry.term, entry.lesson == near


def _is_meant_as_code(question: str, phrase: list[str]) -> bool:
    """An everyday word, such as "with", names a term only where it is set apart."""
    word = re.escape(" ".join(phrase))
    ways = [
        rf"[`'\".]{word}\b",
        rf"\b{word}(?:\(| (?:keyword|statement|block))",
        rf"^\W*(?:what(?:'?s| is| does) (?:an? |the )?)?{word}(?: do| mean| for)?\W*$",
    ]
    is_shouted = len(word) > 1 and word.upper() in question.split() and not question.isupper()
    return is_shouted or bool(re.search("|".join(ways), question, re.IGNORECASE))


def _has_sign(question: str, sign: str) -> bool:
    """A question mark that only ends the question is no term."""
    before = r"(?:^|(?<=[\s(`'\"]))"
    return bool(
        re.search(before + re.escape(sign) + (r"(?=.*\w)" if sign == "?" else ""), question)
    )
