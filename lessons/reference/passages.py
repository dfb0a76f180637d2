"""A lesson's page as passages that can each be quoted alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from lessons.lab.values.page import kind

# These say what to type, or only make sense at the keyboard.
TASK_HEADINGS = re.compile(r"tutorial|assignment|expected|in short|try this|hint", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    slug: str
    title: str
    heading: str
    text: str
    # A question that the page asks, with the answer that it folds away.
    is_quiz: bool = False


def passages(slug: str, title: str, page: str) -> Iterator[Passage]:
    """A paragraph stays with the code or list that it introduces, and with what explains that."""
    for heading, is_task, blocks in _sections(page):
        groups: list[list[tuple[str, str]]] = []
        for number, (what, text) in enumerate(blocks):
            if what == "answer":
                if groups and groups.pop():
                    yield Passage(slug, title, heading, f"{blocks[number - 1][1]}\n\n{text}", True)
            elif groups and _continues(groups[-1], what, text):
                groups[-1].append((what, text))
            else:
                groups.append([(what, text)])
        for group in [] if is_task else groups:
            yield Passage(slug, title, heading, "\n\n".join(text for _, text in group))


def _continues(group: list[tuple[str, str]], what: str, text: str) -> bool:
    last, last_text = group[-1]
    if what != "paragraph" or last_text.endswith(":"):
        return True
    return last != "paragraph" and not text.startswith("**") and not text.endswith(":")


def _sections(page: str) -> Iterator[tuple[str, bool, list[tuple[str, str]]]]:
    """Each heading, whether it is part of the task, and its blocks' kinds and Markdown."""
    lines, tokens = page.split("\n"), MarkdownIt("js-default").parse(page)
    heading, main_heading, blocks = "", "", list[tuple[str, str]]()
    for number, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        text = "\n".join(lines[token.map[0] : token.map[1]]).strip()
        if token.type == "heading_open":
            yield heading, bool(TASK_HEADINGS.search(main_heading)), blocks
            heading, blocks = tokens[number + 1].content, []
            main_heading = heading if token.tag in ("h1", "h2") else main_heading
        elif token.type == "paragraph_open":
            blocks.append(("paragraph", " ".join(text.split())))
        elif token.type == "fence" and kind(token) == "answer":
            blocks.append(("answer", token.content.strip()))
        else:
            blocks.append((token.type, text))
    yield heading, bool(TASK_HEADINGS.search(main_heading)), blocks
