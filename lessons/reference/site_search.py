"""The search that learners type into: whole pages and the glossary, by the words that they hold.

The coach's `Index` ranks for a question. It leaves out a page's task and quotes its folded answers,
so it lends only its terms and its spelling.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from lessons.reference.excerpts import excerpt, marked
from lessons.reference.glossary import Entry
from lessons.reference.passages import TASK_HEADINGS
from lessons.reference.search import Index
from lessons.reference.sections import Block, Section, Span, sections, text_of, with_backticks
from lessons.reference.texts import Texts
from lessons.reference.words import FILLER, stem, words

_MOST_WORDS = 12
_SHORTEST_BEGINNING = 3
_SECTIONS_OF_A_LESSON = 2
# A task repeats its idea's words in fewer lines, and would outrank the section that explains them.
_TASK = 0.6


@dataclass(frozen=True)
class Match:
    section: Section
    stems: frozenset[str]

    @cached_property
    def heading(self) -> Block:
        return marked(self.section.heading, self.stems)

    @cached_property
    def excerpt(self) -> Block:
        return excerpt(self.section.blocks, self.stems)


@dataclass(frozen=True)
class Results:
    # Each is anchored at its entry's slug.
    entries: list[Match]
    # The best sections of each lesson, by its slug. The best lesson comes first.
    lessons: dict[str, list[Match]]
    # The telling words that were looked for, and whether any differs from what was typed.
    words: list[str]
    is_respelled: bool
    # Nothing has all of the words, so these have as many as can be found together.
    is_partial: bool


class SiteSearch:
    def __init__(self, index: Index) -> None:
        self._index = index
        # Each with its lesson's slug, which is empty for the glossary.
        self._rows = [("", _of_entry(entry)) for entry in index.glossary.entries]
        for slug, lesson in index.lessons.items():
            opening, *rest = sections(lesson.page)
            blocks = [with_backticks(lesson.manifest.summary), *opening.blocks]
            opening = Section((Span(lesson.manifest.title),), "", blocks)
            self._rows += [(slug, section) for section in (opening, *rest)]
        self._texts = Texts([_columns(section) for _, section in self._rows])

    def search(self, query: str) -> Results:
        typed = list(dict.fromkeys(w for w in words(query) if w not in FILLER))[:_MOST_WORDS]
        wanted = [self._respelled(word) for word in typed]
        stems = frozenset(map(stem, wanted))
        scores, held = defaultdict[int, float](float), Counter[int]()
        for each in stems:
            for row, score in self._texts.scores(each).items():
                scores[row] += score
                held[row] += 1
        if len(wanted) > 1:
            for row, score in self._texts.scores(*map(stem, wanted)).items():
                scores[row] += score
        most = max(held.values(), default=0)
        best = [row for row in sorted(held) if held[row] == most]
        best.sort(key=lambda row: -scores[row] * _weight(*self._rows[row]))

        entries = {each.slug: _of_entry(each) for each in self._named(query, wanted)}
        lessons = defaultdict[str, list[Match]](list)
        for slug, section in (self._rows[row] for row in best):
            if not slug:
                entries.setdefault(section.anchor, section)
            elif len(lessons[slug]) < _SECTIONS_OF_A_LESSON:
                lessons[slug].append(Match(section, stems))
        return Results(
            entries=[Match(section, stems) for section in entries.values()],
            lessons=dict(lessons),
            words=wanted,
            is_respelled=wanted != typed,
            is_partial=0 < most < len(stems),
        )

    def _named(self, query: str, wanted: list[str]) -> list[Entry]:
        """The entry for the query as a whole, which may be a sign or an everyday word."""
        named, other_words = self._index.named_in(query)
        if len(named) != 1 or other_words:
            named, other_words = self._index.named_in(" ".join(wanted))
        return named if len(named) == 1 and not other_words else []

    def _respelled(self, word: str) -> str:
        """A word that no text has may be the beginning of one, or a slip of the hand."""
        if self._texts.holding([word]):
            return word
        is_long_enough = len(word) >= _SHORTEST_BEGINNING
        begun = sorted(w for w in self._texts.words if is_long_enough and w.startswith(word))
        holding = {
            each: self._texts.holding([each]) for each in begun or [self._index.mended(word)]
        }
        return max(filter(holding.get, holding), key=holding.__getitem__, default=word)


def _of_entry(entry: Entry) -> Section:
    blocks = [with_backticks(entry.text)]
    if entry.also:
        blocks.append(with_backticks(f"Also: {'; '.join(entry.also)}. {entry.text}"))
    if entry.example:
        blocks.append((Span(" ".join(entry.example.split()), is_code=True),))
    return Section(with_backticks(entry.term), entry.slug, blocks)


def _weight(slug: str, section: Section) -> float:
    return _TASK if slug and TASK_HEADINGS.search(text_of(section.heading)) else 1


def _columns(section: Section) -> tuple[str, str, str]:
    code = [block for block in section.blocks if all(span.is_code for span in block)]
    prose = [block for block in section.blocks if block not in code]
    return text_of(section.heading), " ".join(map(text_of, prose)), " ".join(map(text_of, code))
