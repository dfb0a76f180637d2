"""Marks a page's first use of each of the glossary's terms."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.token import Token

from lessons.reference.glossary import Entry, Glossary


def mark_terms(tokens: Sequence[Token], glossary: Glossary) -> list[Entry]:
    """Changes the tokens, and returns the entries that they now refer to."""
    used: dict[str, Entry] = {}
    for before, token in pairwise(tokens):
        if token.children and before.type != "heading_open":
            token.children = list(_marked(token.children, glossary, used))
    return list(used.values())


def _marked(tokens: list[Token], glossary: Glossary, used: dict[str, Entry]) -> Iterator[Token]:
    in_link = False
    for token in _with_lines_joined(tokens):
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        entry = glossary.for_code(token.content) if token.type == "code_inline" else None
        if entry and not in_link and entry.slug not in used:
            yield from _around(token, used.setdefault(entry.slug, entry))
        elif token.type == "text" and not in_link:
            done = 0
            for found, entry in glossary.in_prose(token.content):
                if entry.slug not in used:
                    yield _text(token.content[done : found.start()])
                    yield from _around(_text(found[0]), used.setdefault(entry.slug, entry))
                    done = found.end()
            yield _text(token.content[done:])
        else:
            yield token


def _with_lines_joined(tokens: list[Token]) -> list[Token]:
    """A term of two words may be broken over two lines."""
    joined: list[Token] = []
    for token in tokens:
        token = _text("\n") if token.type == "softbreak" else token
        if joined and joined[-1].type == token.type == "text":
            joined[-1] = _text(joined[-1].content + token.content)
        else:
            joined.append(token)
    return joined


def _around(token: Token, entry: Entry) -> list[Token]:
    opening = Token("term_open", "span", 1)
    opening.attrs = {"class": "term", "tabindex": "0", "aria-describedby": f"term-{entry.slug}"}
    return [opening, token, Token("term_close", "span", -1)]


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
