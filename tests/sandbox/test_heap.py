import subprocess
import sys

PAGES_THAT_NEW_OBJECTS_TAKE = """
import sys
from lessons.sandbox import heap

old = [bytes(31) for _ in range(100_000)]
del old[::100]
if "settled" in sys.argv:
    heap.settle()
new = [bytes(31) for _ in range(1000)]
print(len({id(thing) // 4096 for thing in new}))
"""


def pages(*arguments):
    command = [sys.executable, "-c", PAGES_THAT_NEW_OBJECTS_TAKE, *arguments]
    return int(subprocess.check_output(command))


def test_new_objects_share_few_pages_once_the_heap_has_settled():
    assert pages() > 500
    assert pages("settled") < 50
