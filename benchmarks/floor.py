"""The floor's server: warmed up like the sandbox's, then one bare fork for each line of input."""

import json
import os
import runpy
import sys
from pathlib import Path

from lessons.lab.warm import warm_up
from lessons.sandbox import heap
from lessons.sandbox.isolation import huge_pages

warm_up(lambda: None)
heap.settle()
huge_pages.gather(Path("/proc/self/maps").read_text().splitlines())
print("ready", flush=True)

for line in sys.stdin:
    if os.fork():
        os.wait()
        continue
    outcome = b"failed\n"
    try:
        folder, addresses = json.loads(line)
        os.chdir(folder)
        os.environ.update(addresses)
        with open("output", "w") as sys.stdout:  # noqa: PTH123
            runpy.run_path("main.py", run_name="__main__")
        outcome = b"done\n"
    finally:
        os.write(1, outcome)
        os._exit(0)
