"""The track `retrieval`: what its pages say of a run is so, and its model reads what it is sent."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import datetime

import pytest

from lessons.catalog.folders import BUNDLED_COURSE, find_lesson
from lessons.lab.values.program import Program
from tests.support.programs import edited

TRACK = BUNDLED_COURSE / "retrieval"
UNKNOWN = "I don't know"


def output(grader, slug, program, *arguments):
    lesson = find_lesson(slug)
    program = getattr(lesson, program) if isinstance(program, str) else program
    return grader.grade(lesson, program, graded=False, arguments=arguments).output


@pytest.mark.parametrize(
    ("slug", "shown"),
    [
        ("keyword-search", [UNKNOWN]),
        ("chunking", ["only part of a sentence", "soak the inside”"]),
        ("embeddings", [UNKNOWN]),
        ("hybrid-search", ["$9", "$12", f"{UNKNOWN} about the rest"]),
        ("citations", ["cannot be returned", "365 days"]),
        ("measure-retrieval", [f"{name}: You can cancel" for name in ("meaning", "quick")]),
    ],
)
def test_a_starter_shows_the_gap_that_its_page_describes(grader, slug, shown):
    printed = output(grader, slug, "starter")
    assert [words for words in shown if words not in printed] == []


@pytest.mark.parametrize(
    ("slug", "program", "message", "answer"),
    [
        ("keyword-search", "starter", "How long do I have to return an order?", "30 days"),
        ("keyword-search", "solution", "Is delivery free?", "But another passage says"),
        ("keyword-search", "solution", "My earphones won't link to my mobile.", UNKNOWN),
        ("keyword-search", "solution", "What colour is the kettle?", UNKNOWN),
        ("keyword-search", "solution", "Hello", "I'm a practice model"),
        ("chunking", "solution", "How do I reset the headphones?", "12 seconds"),
        ("embeddings", "solution", "My earphones won't link to my mobile.", "power button"),
        ("embeddings", "solution", "How much is SP2093?", UNKNOWN),
        ("embeddings", "solution", "Do you sell bicycles?", UNKNOWN),
        ("hybrid-search", "starter", "What is the goodwill discount code?", "SORRY20"),
        ("hybrid-search", "solution", "What is the goodwill discount code?", UNKNOWN),
        ("citations", "starter", "Do you give students a discount?", "Yes"),
        ("citations", "solution", "Do you give students a discount?", UNKNOWN),
        ("citations", "solution", "Is delivery free?", "$40. [questions#1]"),
        ("citations", "solution", "Is delivery free?", "$50. [delivery#1]"),
    ],
)
def test_a_message_is_answered_from_what_the_search_finds(grader, slug, program, message, answer):
    assert answer in output(grader, slug, program, message).partition("Answer:")[2]


def test_the_model_answers_from_a_learners_own_document(grader):
    own = '[{"name": "pets", "title": "Pets", "text": "Dogs are welcome on Fridays."}]'
    program = edited(find_lesson("keyword-search").solution.main, "load_documents())", f"{own})")
    printed = output(grader, "keyword-search", Program.of(program), "When are dogs welcome?")
    assert "Answer: Dogs are welcome on Fridays." in printed


def test_overlap_alone_mends_the_answer_that_was_cut(grader):
    step = ("len(words), MAX_WORDS)", "len(words), MAX_WORDS - OVERLAP)")
    program = Program.of(edited(find_lesson("chunking").starter.main, *step))
    assert "white vinegar" in output(grader, "chunking", program)


@pytest.mark.parametrize("slug", ["hybrid-search", "citations", "measure-retrieval"])
def test_a_lesson_that_reads_the_date_passes_years_from_now(grader, slug):
    lesson, now = find_lesson(slug), datetime.fromisoformat("2040-02-29T23:59:59.950+13:00")
    report = grader.grade(lesson, lesson.solution, timezone="Pacific/Auckland", now=now)
    assert (report.verdict, report.message) == ("passed", "")


def test_each_golden_quote_is_in_its_document():
    with closing(sqlite3.connect(":memory:")) as shop:
        shop.executescript((TRACK / "shop.sql").read_text())
        texts = dict(shop.execute("SELECT name, text FROM documents WHERE ends IS NULL"))
    for case in json.loads(find_lesson("measure-retrieval").given["golden.json"]):
        for piece in case["evidence"]:
            assert piece["quote"] in " ".join(texts[piece["source"]].split())


def test_lessons_are_given_the_same_search():
    copies = defaultdict(set)
    for name in ("keywords.py", "meaning.py"):
        for path in TRACK.glob(f"*/given/{name}"):
            copies[name].add(path.read_text())
    assert {name: len(texts) for name, texts in copies.items()} == {
        "keywords.py": 1,
        "meaning.py": 1,
    }
