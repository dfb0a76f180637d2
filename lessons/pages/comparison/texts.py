"""Two texts side by side, with long stretches that agree left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from lessons.pages.comparison.pairing import Pairer, agreeing

_CONTEXT = 3
_AROUND_CHARS = 160
_MARKED_CHARS = 600


@dataclass(frozen=True)
class Line:
    """`marked` is what it does not share with the line beside it."""

    number: int
    start: str
    marked: str = ""
    end: str = ""


@dataclass(frozen=True)
class Block:
    kind: Literal["same", "changed", "gap"]
    left: list[Line] = field(default_factory=list)
    right: list[Line] = field(default_factory=list)
    # How many lines a gap stands for.
    length: int = 0


@dataclass(frozen=True)
class Listing:
    blocks: list[Block]
    # Lines that differ, and for which there was no room.
    left_out: int = 0


def side_by_side(left: str, right: str, pairer: Pairer, room: int) -> Listing:
    """It is empty if they are equal. `room` is about how many lines to show of each."""
    if left == right:
        return Listing([])
    if all(text.endswith("\n") for text in (left, right) if text):
        ours, theirs = left.split("\n")[:-1], right.split("\n")[:-1]
    else:
        ours, theirs = (text.split("\n") if text else [] for text in (left, right))
    pairs = pairer.pair([(line,) for line in ours], [(line,) for line in theirs])
    blocks: list[Block] = []
    left_out = done = 0
    for is_same, group in groupby(pairs, key=lambda pair: None not in pair):
        stretch = list(group)
        here = [(i + 1, ours[i]) for i, _ in stretch if i is not None]
        there = [(j + 1, theirs[j]) for _, j in stretch if j is not None]
        is_first, done = not done, done + len(stretch)
        if not is_same:
            left_out += len(here[room:]) + len(there[room:])
            blocks += [_changed(here[:room], there[:room])] if room else []
            room = max(room - max(len(here), len(there)), 0)
        elif room:
            head, tail = (0 if is_first else _CONTEXT), (0 if done == len(pairs) else _CONTEXT)
            blocks += _same(here, there, head, tail)
            room = max(room - min(len(here), head + tail), 1)
    return Listing(blocks, left_out)


_Numbered = Sequence[tuple[int, str]]


def _same(left: _Numbered, right: _Numbered, head: int, tail: int) -> Iterator[Block]:
    def block(start: int, stop: int) -> Block:
        return Block("same", _plain(left[start:stop]), _plain(right[start:stop]))

    if (hidden := len(left) - head - tail) < 2:
        yield block(0, len(left))
        return
    yield from [block(0, head)] if head else []
    yield Block("gap", length=hidden)
    yield from [block(head + hidden, len(left))] if tail else []


def _plain(lines: _Numbered) -> list[Line]:
    return [Line(number, _clipped(text, _MARKED_CHARS)) for number, text in lines]


def _changed(left: _Numbered, right: _Numbered) -> Block:
    block = Block("changed", _plain(left), _plain(right))
    for n, ((our_number, ours), (their_number, theirs)) in enumerate(
        zip(left, right, strict=False)
    ):
        start, end = _shared_ends(ours, theirs)
        if (ours[:start] + ours[len(ours) - end :]).strip() or ours.strip() == theirs.strip():
            block.left[n] = _marked(our_number, ours, start, end)
            block.right[n] = _marked(their_number, theirs, start, end)
    return block


def _shared_ends(left: str, right: str) -> tuple[int, int]:
    """How many characters agree at the start and at the end, in whole words."""
    start = _whole_words(left, right)
    return start, _whole_words(left[start:][::-1], right[start:][::-1])


def _whole_words(left: str, right: str) -> int:
    agreed = agreeing(left, right)
    if not any(text[agreed : agreed + 1].isalnum() for text in (left, right)):
        return agreed
    earliest = max(agreed - _AROUND_CHARS, 0)
    while agreed > earliest and left[agreed - 1].isalnum():
        agreed -= 1
    return agreed


def _marked(number: int, text: str, start: int, end: int) -> Line:
    """However long the line is, the place where it differs is kept."""
    stop = len(text) - end
    before = _clipped(text[:start][::-1], _AROUND_CHARS)[::-1]
    marked = _clipped(text[start:stop], _MARKED_CHARS)
    return Line(number, before, marked, _clipped(text[stop:], _AROUND_CHARS))


def _clipped(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]}…"
