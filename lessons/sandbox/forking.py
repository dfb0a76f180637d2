"""Forking without leaking: a child keeps only the descriptors it is given, and never returns."""

import os
import posix
import traceback
from collections.abc import Callable, Iterable
from itertools import pairwise


def fork(body: Callable[[], object], keep: Iterable[int]) -> int:
    if pid := os.fork():
        return pid
    try:
        for kept, next_kept in pairwise([2, *sorted(keep), os.sysconf("SC_OPEN_MAX")]):
            os.closerange(kept + 1, next_kept)
        body()
        posix._exit(0)  # Not os._exit, which the runner replaces.
    except BaseException:  # noqa: BLE001 - unwinding would run the parent's code in the child
        traceback.print_exc()
    finally:
        posix._exit(1)
