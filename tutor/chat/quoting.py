"""Quoting the course and its glossary, with a link, and without giving a lesson away."""

import re
from functools import lru_cache
from textwrap import indent

from lessons.reference.glossary import Entry
from lessons.reference.passages import Passage
from lessons.reference.search import Index, Text
from tutor.chat.context import Context
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import holds_back
from tutor.chat.markdown import literal

_CODE = re.compile(r"(?ms)^```.*?\n(.*?)^```|`([^`\n]+)`")


def quote(text: Text, context: Context) -> str:
    """As Markdown. Empty if it would give away a lesson that the learner has not passed."""
    if isinstance(text, Entry):
        return _entry(text, context)
    return _passage(text) if _may_quote(text, context) else ""


def link_to(entry: Entry) -> str:
    return f"[{literal(entry.term)}](/glossary/#{entry.slug})"


def _entry(entry: Entry, context: Context) -> str:
    if _gives_away(entry.text, context):
        return ""
    example = f"```python\n{entry.example.rstrip()}\n```" if entry.example else ""
    title = context.course.title_of(entry.lesson) if entry.lesson != context.slug else ""
    parts = [
        f"**{link_to(entry)}**: {literal(entry.text)}",
        "" if _gives_away(example, context) else example,
        f"Taught in [{literal(title)}](/lessons/{entry.lesson}/)." if title else "",
    ]
    return "\n\n".join(filter(None, parts))


def _passage(passage: Passage) -> str:
    where = f"“{passage.heading}” in " if passage.heading else ""
    source = f"From {where}[{literal(passage.title)}](/lessons/{passage.slug}/):"
    return f"{source}\n\n{indent(passage.text, '> ', lambda _: True)}"


def _may_quote(passage: Passage, context: Context) -> bool:
    if passage.is_quiz and passage.slug not in {*context.passed, context.slug}:
        return False
    return not _gives_away(passage.text, context)


def _gives_away(text: str, context: Context) -> bool:
    """A later lesson's page may well show an earlier one's answer."""
    if "`" not in text:
        return False
    if lessons_answered_by(text, context.course) - context.passed - {context.slug}:
        return True
    return context.answer is not None and holds_back(context.answer, text)


@lru_cache(maxsize=4096)
def lessons_answered_by(text: str, course: Index) -> frozenset[str]:
    """The course marks all its code, so that is all that needs judging."""
    code = "\n".join(fenced or inline for fenced, inline in _CODE.findall(text))
    return frozenset(slug for slug, answer in _answers(course).items() if answer.is_in(code))


@lru_cache(maxsize=1)
def _answers(course: Index) -> dict[str, Answer]:
    return {slug: Answer(lesson, lesson.starter) for slug, lesson in course.lessons.items()}
