"""Pairs the items of two sequences in order, so that an extra item shifts none of the rest."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from operator import eq

# From coarse to fine, as (kind, name, content). Items pair if the first parts agree, and each
# further part that agrees makes the pair a better one.
Key = tuple[Hashable, ...]
# An index into each sequence, or None on the side that has no such item.
Pair = tuple[int | None, int | None]
_Match = tuple[int, int]

_LOOK_AHEAD = 30


class Pairer:
    """The best pairing takes time by the square. A pairer looks for it until it has tried `tries`
    pairs, over all its calls, and otherwise takes short cuts."""

    def __init__(self, tries: int = 100_000) -> None:
        self._tries = tries

    def pair(self, left: Sequence[Key], right: Sequence[Key]) -> list[Pair]:
        pairs: list[Pair] = []
        i = j = 0
        for next_i, next_j in (
            *self._matches(left, right, may_split=True),
            (len(left), len(right)),
        ):
            pairs += [(n, None) for n in range(i, next_i)]
            pairs += [(None, n) for n in range(j, next_j)]
            pairs.append((next_i, next_j))
            i, j = next_i + 1, next_j + 1
        return pairs[:-1]

    def _matches(
        self, left: Sequence[Key], right: Sequence[Key], may_split: bool
    ) -> Iterator[_Match]:
        start = agreeing(left, right)
        end = agreeing(left[start:][::-1], right[start:][::-1])
        ours, theirs = left[start : len(left) - end], right[start : len(right) - end]
        if len(ours) * len(theirs) <= self._tries:
            self._tries -= len(ours) * len(theirs)
            middle = _best(ours, theirs)
        else:
            middle = self._split(ours, theirs) if may_split else _nearest(ours, theirs)
        yield from ((n, n) for n in range(start))
        yield from ((start + i, start + j) for i, j in middle)
        yield from ((len(left) - n, len(right) - n) for n in range(end, 0, -1))

    def _split(self, left: Sequence[Key], right: Sequence[Key]) -> Iterator[_Match]:
        """Pairs the items that occur once on each side, and then what lies between them."""
        i = j = 0
        for next_i, next_j in (*_unique_in_order(left, right), (len(left), len(right))):
            between = self._matches(left[i:next_i], right[j:next_j], may_split=False)
            yield from ((i + a, j + b) for a, b in between)
            if next_i < len(left):
                yield next_i, next_j
            i, j = next_i + 1, next_j + 1


def agreeing(left: Sequence[Hashable], right: Sequence[Hashable]) -> int:
    """How many items are equal before the first that are not."""
    return sum(takewhile(bool, map(eq, left, right)))


def _worth(left: Key, right: Key) -> int:
    """By the square, so that one close pair outweighs a few loose ones."""
    return agreeing(left, right) ** 2 if left[0] == right[0] else 0


def _best(left: Sequence[Key], right: Sequence[Key]) -> Iterator[_Match]:
    """The pairs of the greatest worth in all. Of equally good ones it takes the earliest."""
    if not left or not right:
        return
    most = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        row, below = most[i], most[i + 1]
        for j in reversed(range(len(right))):
            row[j] = max(below[j], row[j + 1], below[j + 1] + _worth(left[i], right[j]))
    i = j = 0
    while i < len(left) and j < len(right):
        worth = _worth(left[i], right[j])
        if worth and most[i][j] == most[i + 1][j + 1] + worth:
            yield i, j
            i, j = i + 1, j + 1
        elif most[i][j] == most[i + 1][j]:
            i += 1
        else:
            j += 1


def _unique_in_order(left: Sequence[Key], right: Sequence[Key]) -> list[_Match]:
    """The longest series of such items that has the same order on both sides."""
    ours, theirs = Counter(left), Counter(right)
    places = {key: j for j, key in enumerate(right) if theirs[key] == ours[key] == 1}
    ends: list[_Match] = []  # For each length, the series that ends soonest on the right.
    before: dict[_Match, _Match | None] = {}
    for match in ((i, places[key]) for i, key in enumerate(left) if key in places):
        length = bisect_left(ends, match[1], key=lambda end: end[1])
        before[match] = ends[length - 1] if length else None
        ends[length : length + 1] = [match]
    series = ends[-1:]
    while series and (earlier := before[series[-1]]):
        series.append(earlier)
    return series[::-1]


def _nearest(left: Sequence[Key], right: Sequence[Key]) -> Iterator[_Match]:
    """Goes along both. Where they disagree, it skips to an equal item if one is near."""
    i = j = 0
    while i < len(left) and j < len(right):
        skip_left, skip_right = _distance(right[j], left, i), _distance(left[i], right, j)
        if skip_left < min(skip_right, _LOOK_AHEAD):
            i += skip_left
        elif skip_right < _LOOK_AHEAD:
            j += skip_right
        if left[i][0] == right[j][0]:
            yield i, j
        i, j = i + 1, j + 1


def _distance(key: Key, keys: Sequence[Key], start: int) -> int:
    near = keys[start : start + _LOOK_AHEAD]
    return near.index(key) if key in near else _LOOK_AHEAD
