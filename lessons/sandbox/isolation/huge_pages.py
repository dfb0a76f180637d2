"""Most of a run's time in the kernel goes on copying and freeing page tables. With the warm
server's memory in huge pages, there is less of them."""

from collections.abc import Iterable
from contextlib import suppress

from lessons.sandbox.config import MIB
from lessons.sandbox.isolation import syscalls

_SIZE = 2 * MIB
_MADV_COLLAPSE = 25


def gather(maps: Iterable[str]) -> None:
    """`maps` is this process's /proc/self/maps. Where the kernel cannot, runs are only slower."""
    for addresses, mode, _, _, _, *name in [line.split() for line in maps]:
        if mode == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            for page in range(start + -start % _SIZE, end - end % _SIZE, _SIZE):
                with suppress(OSError):
                    syscalls.call("madvise", page, _SIZE, _MADV_COLLAPSE)
