"""The editor's analysis in Node, with the real libraries' stubs."""

import gzip
import json
import subprocess
import time
from pathlib import Path

from lessons.libraries import store
from lessons.libraries.names import index

CURSOR = "‸"


def written(folder, library):
    while (gzipped := store.gzipped_stubs(folder, library)) is None:
        time.sleep(0.05)
    return json.loads(gzip.decompress(gzipped))


class Analysis:
    def __init__(self, node, folder):
        self.folder = folder
        self.times = []
        self.fetched = []
        script = Path(__file__).with_name("ask.mjs")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([node, script], encoding="utf-8", **pipes)
        self.send(index())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.communicate()

    def send(self, value):
        print(json.dumps(value), file=self.process.stdin, flush=True)

    def ask(self, kind, text, files=None, file="main.py", **more):
        """`text` has CURSOR where the cursor is."""
        position = len(text.partition(CURSOR)[0].encode("utf-16-le")) // 2
        files = {**(files or {}), file: text.replace(CURSOR, "")}
        self.send({"kind": kind, "files": files, "file": file, "position": position, **more})
        while "wanted" in (said := json.loads(self.process.stdout.readline())):
            self.fetched.append(said["wanted"])
            self.send(written(self.folder, said["wanted"]))
        self.times.append(said["ms"])
        return said["found"]

    def complete(self, text, files=None, file="main.py"):
        """The labels, in the order of the list before a letter is typed."""
        options = (self.ask("complete", text, files, file) or {}).get("options", [])
        return [
            o["label"] for o in sorted(options, key=lambda o: (-o["boost"], o["label"].lower()))
        ]

    def problems(self, text, files=None, file="main.py"):
        """Pairs of the marked text and the message."""
        found = self.ask("problems", text, files, file)
        return [(text[each["from"] : each["to"]], each["message"]) for each in found]
