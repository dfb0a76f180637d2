"""The course's prose, searchable a paragraph at a time."""

import re
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from lessons.catalog.models import Lesson, Revision

_FILLER = frozenset(
    """a about again all also an and any are as at be been but by can could did do does exactly
    explain for from get go has have hello here hi how i if in into is it its just know like me
    mean means more my need not of on or our please really s should so some t tell than thanks
    that the their them then there these they this to understand us use used want was we were
    what when where which who why will with work works would you your""".split()  # noqa: SIM905
)
_TASK_HEADINGS = re.compile(r"tutorial|assignment|expected|in short|try this|hint", re.IGNORECASE)
# A passage must hold this share of the question's words to count as an answer.
_COVERAGE = 0.66


@dataclass(frozen=True)
class Passage:
    slug: str
    title: str
    heading: str
    text: str


def keywords(question: str) -> list[str]:
    words = re.findall(r"[^\W_]+", question.casefold())
    return [word for word in dict.fromkeys(words) if word not in _FILLER][:30]


class Index:
    def __init__(self, pages: Iterable[tuple[str, str, str]]) -> None:
        """Each page is a lesson's slug, its title and its Markdown."""
        self._passages = [passage for page in pages for passage in _paragraphs(*page)]
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE course USING fts5(heading, text, tokenize=porter)")
        self._db.executemany(
            "INSERT INTO course (rowid, heading, text) VALUES (?, ?, ?)",
            [(number, each.heading, each.text) for number, each in enumerate(self._passages)],
        )

    def search(self, question: str, near: str = "", count: int = 3) -> list[Passage]:
        """The best passages, with a leaning towards the lesson whose slug is `near`."""
        words = keywords(question)
        scores: dict[int, float] = {}
        hits: Counter[int] = Counter()
        query = "SELECT rowid, -bm25(course, 2, 1) FROM course WHERE course MATCH ?"
        with self._lock:
            for word in words:
                for number, score in self._db.execute(query, [f'"{word}"']):
                    weight = _weight(self._passages[number], word, near)
                    scores[number] = scores.get(number, 0) + score * weight
                    hits[number] += 1
        found = [number for number in hits if hits[number] >= len(words) * _COVERAGE]
        found.sort(key=lambda number: (hits[number], scores[number]), reverse=True)
        return [self._passages[number] for number in found[:count]]


def _weight(passage: Passage, word: str, near: str) -> float:
    """More for the lesson in hand and for a passage that defines the word; less for an aside."""
    defines = re.search(rf"(?i)\*\*{word}|\b{word}`? (?:is|are|says|means)\b", passage.text)
    is_aside = "mistakes" in passage.heading
    return (1.3 if passage.slug == near else 1) * (1.5 if defines else 1) * (0.7 if is_aside else 1)


def course_index() -> Index:
    lessons = Lesson.objects.listed().values_list("published_id", "published__created_at", "slug")
    return _index_of(tuple(lessons))


@lru_cache(maxsize=1)
def _index_of(lessons: tuple[tuple[int, datetime, str], ...]) -> Index:
    ids = [revision_id for revision_id, _, _ in lessons]
    revisions = Revision.objects.filter(pk__in=ids).select_related("lesson").order_by("pk")
    return Index((each.lesson.slug, each.lesson.title, each.source.page) for each in revisions)


def _paragraphs(slug: str, title: str, page: str) -> Iterator[Passage]:
    heading = title
    for block in re.split(r"\n\s*\n", re.sub(r"(?ms)^```.*?^```", "", page)):
        if block.startswith("#"):
            heading = block.strip("# \n")
        elif len(block) > 80 and not _TASK_HEADINGS.search(heading) and block[0] != "|":
            yield Passage(slug, title, heading, " ".join(block.split()))
