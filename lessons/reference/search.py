"""Ranks the glossary's entries and the lessons' passages for a question."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import log

from lessons.lab.values.source import LessonSource
from lessons.reference.glossary import Entry, Glossary
from lessons.reference.naming import Vocabulary
from lessons.reference.passages import Passage, passages
from lessons.reference.texts import Texts
from lessons.reference.words import FILLER, stem, synonyms, words

Text = Entry | Passage

# How much each kind of evidence counts, beside a word of the question in a text.
_PAIR, _LISTED_QUESTION = 0.5, 1.5
_THIS_LESSON, _ENTRY, _ITS_ENTRY, _NAMED = 1.3, 1.1, 1.5, 1.3
# A page's opening and its note on the practice model tell of the exercise, and not of the idea.
_ASIDE = 0.6
# What an example is about: what prose quotes, a table's last cells unless they have code, and the
# strings and comments of code.
_QUOTED = re.compile(r"(?m)“[^“”]*”|\|[^|`\n]*\|$")
_DATA = re.compile(r'"""[\s\S]*?"""|"[^"\n]*"|\'[^\'\n]*\'|#.*')


@dataclass(frozen=True)
class Hit:
    text: Text
    score: float
    # The share of the question's weight that it has words for.
    coverage: float
    words_matched: int


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    # The entries whose terms the question names, the most telling first.
    named: list[Entry]
    # The question's telling words outside those terms, and those of them that the course lacks.
    other_words: list[str]
    unknown_words: list[str]
    # Those that it has only as an example's data, such as the bread of a recipe that is searched.
    example_words: list[str]


@dataclass(frozen=True)
class _Match:
    row: int
    score: float
    words: frozenset[str]


class Index:
    def __init__(self, lessons: Mapping[str, LessonSource], glossary: Glossary) -> None:
        self.lessons, self.glossary = lessons, glossary
        self._all: list[Text] = [*glossary.entries]
        for slug, lesson in lessons.items():
            self._all += passages(slug, lesson.manifest.title, lesson.page)
        rows = [_columns(text) for text in self._all]
        self._texts = Texts(rows)
        self._listed = [
            (number, question)
            for number, entry in enumerate(glossary.entries)
            for question in entry.questions
        ]
        self._questions = Texts([("", question, "") for _, question in self._listed])
        self._vocabulary = Vocabulary(glossary, self._texts, self._questions.words)
        explained = self._questions.words.union(*(words(_without_data(*row)) for row in rows))
        self._in_examples = set(map(stem, self._texts.words)) - set(map(stem, explained))

    def title_of(self, slug: str) -> str:
        """Empty for a lesson that learners cannot open."""
        return self.lessons[slug].manifest.title if slug in self.lessons else ""

    def mended(self, word: str) -> str:
        """The word of the course that this is a slip of the hand for, or else itself."""
        return " ".join(self._vocabulary.read(word))

    def named_in(self, question: str) -> tuple[list[Entry], list[str]]:
        """The entries whose terms it names, and its other telling words."""
        return self._vocabulary.named_in(question, self._vocabulary.read(question), "")

    def search(self, question: str, near: str = "") -> Found:
        """With a leaning towards the lesson whose slug is `near`."""
        asked = self._vocabulary.read(question)
        named, others = self._vocabulary.named_in(question, asked, near)
        stems = [stem(word) for word in asked if word not in FILLER]
        rarity = {
            each: log(2 + self._texts.count / (len(self._texts.scores_with_synonyms(each)) + 3))
            for each in stems
        }

        def share(matched: frozenset[str]) -> float:
            return sum(rarity[each] for each in matched) / sum(rarity.values())

        in_texts = {match.row: match for match in _matches(self._texts, stems)}
        in_questions: dict[int, _Match] = {}
        for match in _matches(self._questions, stems):
            row, listed = self._listed[match.row]
            # A listed question counts by how much of each of the two the other has.
            likeness = share(match.words) * min(1, len(match.words) / _length(listed))
            alike = _Match(row, match.score * likeness * _LISTED_QUESTION, match.words)
            in_questions[row] = max(alike, in_questions.get(row, alike), key=lambda m: m.score)
        hits = []
        for row in in_texts.keys() | in_questions.keys():
            both = [each[row] for each in (in_texts, in_questions) if row in each]
            matched = frozenset().union(*(match.words for match in both))
            text, coverage = self._all[row], share(matched)
            score = sum(match.score for match in both) * (1 + coverage)
            score *= _leaning(text, near, named, coverage)
            hits.append(Hit(text, score, coverage, len(matched)))
        hits.sort(key=lambda hit: hit.score, reverse=True)
        unknown = [word for word in others if not self._vocabulary.knows(word)]
        in_examples = [word for word in others if self._is_only_in_examples(word)]
        return Found(hits, named, others, unknown, in_examples)

    def _is_only_in_examples(self, word: str) -> bool:
        """A name from code or a number is worth showing wherever it stands."""
        return word.isalpha() and stem(word) in self._in_examples and not synonyms(stem(word))

    def look_up(self, query: str) -> list[Entry]:
        """For someone who searches the glossary: named entries, then begun terms, then the rest."""
        found, start = self.search(query), query.strip().casefold()
        begun = [
            entry
            for entry in self.glossary.entries
            if any(each.casefold().strip("`@.").startswith(start) for each in entry.spellings)
        ]
        rest = [hit.text for hit in found.hits if isinstance(hit.text, Entry)]
        return list(dict.fromkeys([*found.named, *begun, *rest]))


def _matches(texts: Texts, stems: list[str]) -> Iterator[_Match]:
    scores, matched = defaultdict[int, float](float), defaultdict[int, set[str]](set)
    for each in dict.fromkeys(stems):
        for row, score in texts.scores_with_synonyms(each).items():
            scores[row] += score
            matched[row].add(each)
    for pair in dict.fromkeys(pairwise(stems)):
        for row, score in texts.scores(*pair).items():
            scores[row] += score * _PAIR
    return (_Match(row, score, frozenset(matched[row])) for row, score in scores.items())


def _length(question: str) -> int:
    return max(len(set(words(question)) - FILLER), 1)


def _leaning(text: Text, near: str, named: list[Entry], coverage: float) -> float:
    if isinstance(text, Passage):
        is_aside = not text.heading or text.text.startswith("The practice model")
        return (_THIS_LESSON + coverage if text.slug == near else 1) * (_ASIDE if is_aside else 1)
    return (_ITS_ENTRY if text.lesson == near else _ENTRY) * (_NAMED if text in named else 1)


def _without_data(heading: str, prose: str, code: str) -> str:
    return f"{heading} {_QUOTED.sub(' ', prose)} {_DATA.sub(' ', code)}"


def _columns(text: Text) -> tuple[str, str, str]:
    if isinstance(text, Entry):
        return " ".join(text.spellings), text.text, text.example
    pieces = re.split(r"(?ms)^```.*?$(.*?)^```", text.text)
    lead = re.match(r"\*\*(.+?[.?])\*\*", text.text)
    return lead[1] if lead else text.heading, " ".join(pieces[::2]), " ".join(pieces[1::2])
