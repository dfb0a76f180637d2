"""The part of a text that best shows why it was found, with the matching words marked."""

import re
import unicodedata
from collections.abc import Sequence, Set
from itertools import groupby

from lessons.reference.sections import Block, Span
from lessons.reference.words import FILLER, stem, words

_LENGTH, _LEAD = 200, 60
_WORD = re.compile(r"([^\W_]+(?:_[^\W_]+)*)")


def marked(block: Block, stems: Set[str]) -> Block:
    return _joined(_word_by_word(block, stems))


def excerpt(blocks: Sequence[Block], stems: Set[str]) -> Block:
    """From the block with the most of the words. Prose wins a tie with code, and then the first."""

    def worth(block: Block) -> tuple[int, bool]:
        return len(_held(block, stems)), not all(span.is_code for span in block)

    pieces = _word_by_word(max(blocks, key=worth, default=()), stems)
    matches = [number for number, piece in enumerate(pieces) if piece.is_match]
    start, end = max(
        (_window(pieces, at) for at in matches or [0]),
        key=lambda window: len(_held(pieces[slice(*window)], stems)),
    )
    before, after = Span("… " if start else ""), Span(" …" if end < len(pieces) else "")
    return _joined([before, *pieces[start:end], after])


def _window(pieces: Sequence[Span], at: int) -> tuple[int, int]:
    """The pieces around one, from a space to a space where there is one in reach."""
    start, length = at, 0
    lead = max(_LEAD, _LENGTH - sum(len(piece.text) for piece in pieces[at : at + _LENGTH]))
    while start and length < lead:
        start -= 1
        length += len(pieces[start].text)
    while 0 < start < at and not pieces[start - 1].text.endswith(" "):
        start += 1
    end, length = start, 0
    while end < len(pieces) and (end <= at or length < _LENGTH):
        length += len(pieces[end].text)
        end += 1
    while at + 1 < end < len(pieces) and not pieces[end].text.startswith(" "):
        end -= 1
    return start, end


def _word_by_word(block: Block, stems: Set[str]) -> list[Span]:
    return [
        Span(piece, span.is_code, bool(_matched(piece, stems)))
        for span in block
        for run in _WORD.split(span.text)
        for piece in re.split("( )", run)
        if piece
    ]


def _held(spans: Sequence[Span], stems: Set[str]) -> set[str]:
    return {each for span in spans for each in _matched(span.text, stems)}


def _matched(text: str, stems: Set[str]) -> set[str]:
    """As the index does, it reads a name's parts too, and takes no notice of accents."""
    parts = {
        part for word in words(text) if word not in FILLER for part in (word, *word.split("_"))
    }
    held = {_unaccented(stem(part)) for part in parts}
    return {each for each in stems if _unaccented(each) in held}


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _joined(spans: Sequence[Span]) -> Block:
    alike = groupby((s for s in spans if s.text), key=lambda span: (span.is_code, span.is_match))
    return tuple(Span("".join(span.text for span in group), *kind) for kind, group in alike)
