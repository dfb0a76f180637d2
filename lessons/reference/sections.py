"""A lesson's page as the plain text under each heading, less all that it holds back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lessons.lab.values.page import kind

_HELD_BACK = re.compile(r"(?:the |a |our )?(?:hints?|solutions?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    text: str
    is_code: bool = False
    is_match: bool = False


# A paragraph, a table's row or a block of code.
Block = tuple[Span, ...]


@dataclass(frozen=True)
class Section:
    """What stands above a page's first heading has neither heading nor anchor."""

    heading: Block = ()
    anchor: str = ""
    blocks: list[Block] = field(default_factory=list)


def name_headings(tokens: Sequence[Token]) -> None:
    """Gives each an id, which no other part of a lesson's page can have."""
    taken: set[str] = set()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            name = "-".join(["section", *re.findall(r"\w+", text_of(_spans(inline)).casefold())])
            names = (f"{name}-{number}" if number > 1 else name for number in count(1))
            token.attrs["id"] = anchor = next(each for each in names if each not in taken)
            taken.add(anchor)


def sections(page: str) -> list[Section]:
    """Without folded answers, or anything under a heading such as “Hint” or “Solution”."""
    tokens = MarkdownIt("js-default").parse(page)
    name_headings(tokens)
    found = [Section()]
    for before, token in pairwise([Token("", "", 0), *_shown(tokens)]):
        blocks = found[-1].blocks
        if before.type == "heading_open":
            found.append(Section(_spans(token), str(before.attrs["id"])))
        elif token.type == "tr_open":
            blocks.append(())
        elif before.type in ("th_open", "td_open"):
            blocks[-1] += (Span(" · " if blocks[-1] else ""), *_spans(token))
        elif token.type == "inline":
            blocks.append(_spans(token))
        elif token.type in ("fence", "code_block") and kind(token).partition(" ")[0] != "answer":
            blocks.append((Span(" ".join(token.content.split()), is_code=True),))
    return found


def text_of(block: Block) -> str:
    return "".join(span.text for span in block)


def with_backticks(text: str) -> Block:
    """From plain text in which `backticks` mark code."""
    pieces = re.split(r"`([^`]+)`", text)
    return tuple(Span(piece, is_code=bool(number % 2)) for number, piece in enumerate(pieces))


def _shown(tokens: Sequence[Token]) -> Iterator[Token]:
    held_back_under = ""
    for number, token in enumerate(tokens):
        # The tags h1 to h6 sort by their depth.
        if token.type == "heading_open" and not (held_back_under and token.tag > held_back_under):
            is_held_back = _HELD_BACK.match(text_of(_spans(tokens[number + 1])))
            held_back_under = token.tag if is_held_back else ""
        if not held_back_under:
            yield token


def _spans(inline: Token) -> Block:
    return tuple(
        Span(" " if each.type.endswith("break") else each.content, each.type == "code_inline")
        for each in inline.children or []
    )
