"""Readies the warm server's memory to be shared. A child copies each page that it writes to."""

import gc
import sys
from collections.abc import Callable
from functools import partial

from lessons.sandbox.config import KIB, MIB

# Python keeps objects of up to 512 bytes in pools of 16 KiB, one size to a pool.
_SIZE_STEP, _LARGEST, _HALF_A_POOL = 16, 512, 8 * KIB
_MOST_FOR_EACH_SIZE = 1 * MIB
_fillers: list[object] = []


def settle() -> None:
    gc.collect()
    # Otherwise a child's new objects would be scattered over the gaps, and cost a page apiece.
    _fill_gaps(partial(complex, 1))
    for size in range(3 * _SIZE_STEP, _LARGEST + 1, _SIZE_STEP):
        _fill_gaps(partial(bytes, size - sys.getsizeof(b"")))
    # Otherwise a child's first full collection would touch every page.
    gc.freeze()


def _fill_gaps(make: Callable[[], object]) -> None:
    """Make and keep objects of one size until they come side by side, as in an empty pool."""
    _fillers.append(make())
    size, side_by_side = sys.getsizeof(_fillers[-1]), 0
    for _ in range(_MOST_FOR_EACH_SIZE // size):
        _fillers.append(make())
        side_by_side = side_by_side + size if id(_fillers[-1]) - id(_fillers[-2]) == size else 0
        if side_by_side >= _HALF_A_POOL:
            return
