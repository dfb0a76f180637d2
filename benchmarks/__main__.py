"""`make bench`, or `make bench ARGS="speed site"` for some parts. Prints a Markdown table."""

import sys

from benchmarks.editor import editor
from benchmarks.grading import course, memory, speed, steps
from benchmarks.load import load
from benchmarks.measuring import machine
from benchmarks.site import site
from benchmarks.stored import stored
from benchmarks.streams import streams
from lessons.lab.worker.grader import Grader
from lessons.sandbox.config import Config

PARTS = {
    part.__name__: part
    for part in (speed, steps, site, memory, course, streams, stored, load, editor)
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part named {unknown.pop()}. The parts are: {', '.join(PARTS)}.")
print(f"{machine()}\n\n| measure | figure | target | |\n| --- | --- | --- | --- |")
with Grader(Config()) as grader:
    for name in sys.argv[1:] or PARTS:
        PARTS[name](grader)
