"""Reads `word_table.bin`, which holds a direction and a weight for each word and phrase.

`tools/word_table/` makes the file, and `word_table.NOTICE` credits its sources. It has, with the
low byte of each number first:

    4 bytes           the count of spellings
    4 for a spelling  its CRC-32, in ascending order
    2 for a spelling  twice the number of its row, plus 1 if a phrase begins with it
    129 for a row     a weight, then a direction: 256 numbers from 0 to 15, centred on 7.5
"""

import sys
from array import array
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

WIDTH = 256
_ROW = 1 + WIDTH // 2


class Entry(NamedTuple):
    weight: int
    direction: bytes
    begins_phrase: bool


def numbers(kind: str, data: bytes) -> "array[int]":
    """Those that `data` holds with their low byte first, on any machine."""
    values = array(kind, data)
    if sys.byteorder == "big":
        values.byteswap()
    return values


# Read at import, since a cell cannot see the file. It stays in three objects, and not in a
# dictionary of words, so that a forked process shares it without copying a page.
with Path(__file__).with_suffix(".bin").open("rb") as _file:
    _COUNT = int.from_bytes(_file.read(4), "little")
    _HASHES = numbers("I", _file.read(4 * _COUNT))
    _PLACES = numbers("H", _file.read(2 * _COUNT))
    _ROWS = _file.read()


def look_up(spelling: bytes) -> Entry | None:
    """A word in lower case, or two with a space between."""
    wanted = crc32(spelling)
    index = bisect_left(_HASHES, wanted)
    if index == _COUNT or _HASHES[index] != wanted:
        return None
    row, begins_phrase = divmod(_PLACES[index], 2)
    start = row * _ROW
    return Entry(_ROWS[start], _ROWS[start + 1 : start + _ROW], begins_phrase == 1)
