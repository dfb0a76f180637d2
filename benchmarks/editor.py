"""What the editor costs the site, how often it offers the right name, and how well it marks."""

import ast
import io
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path

import httpx
import psutil

from benchmarks.measuring import p95, show
from lessons.catalog.folders import BUNDLED_COURSE, read_course
from lessons.lab.worker.grader import Grader
from tests.editor.analysis import CURSOR, Analysis
from tests.support.site import Site
from tests.support.waiting import eventually

# The analysis was mended where it missed in these tracks. Its misses in the others were not read.
TUNED_ON = {"tool-use", "pydantic-ai", "mcp"}
CLOSING = {"(": ")", "[": "]", "{": "}"}
SLIPS = 2000
FIRST_VISIT = ("", "builtins.json", "anthropic.json", "sqlite3.json", "json.json")
VISITS = 100

Files = dict[str, str]


def editor(grader: Grader) -> None:
    server_cost()
    if not (node := shutil.which("node")):
        show("the editor's analysis", "needs Node")
        return
    with tempfile.TemporaryDirectory() as folder, Analysis(node, Path(folder)) as analysis:
        completions(analysis)
        slips(analysis)
        false_marks(analysis)


def server_cost() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for library in ("builtins", "anthropic", "openai", "pydantic_ai", "numpy"):
            file = Path(folder) / library
            writer = subprocess.Popen(
                [sys.executable, "-m", "lessons.libraries.writer", library, file]
            )
            *_, used = os.wait4(writer.pid, 0)
            figure = f"{used.ru_utime + used.ru_stime:.1f} s, {file.stat().st_size // 1024} KiB"
            show(f"writing the stubs of {library}: processor time, size", figure)
        with (
            Site(Path(folder), WEB_PROCESSES="1") as site,
            httpx.Client(base_url=site.url) as client,
        ):
            base = client.get("/libraries/current/").headers["Location"]

            def visit() -> bool:
                return all(client.get(base + path).status_code == 200 for path in FIRST_VISIT)

            eventually(visit)
            web = psutil.Process(site.process.pid)
            before = sum(web.cpu_times()[:2])
            assert all(visit() for _ in range(VISITS))
            each = (sum(web.cpu_times()[:2]) - before) * 1000 / VISITS
            show("processor time for a browser's first visit to start-return", f"{each:.0f} ms")


def solutions(is_tuned_on: bool) -> Iterator[tuple[Files, str]]:
    for track in read_course(BUNDLED_COURSE):
        if (track.slug in TUNED_ON) == is_tuned_on:
            for source in track.lessons.values():
                files = {**source.given, **source.solution}
                yield from ((files, name) for name in source.solution if name.endswith(".py"))


def places(text: str) -> Iterator[tuple[str, str, str]]:
    """For each attribute that is read and each keyword: its kind, its label, and the file as it is
    just before that is typed. The rest of the statement is gone, but for its closing brackets."""
    lines = text.splitlines(keepends=True)
    starts = [sum(map(len, lines[:number])) for number in range(len(lines) + 1)]
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))

    def offset(line: int, byte: int) -> int:
        return starts[line - 1] + len(lines[line - 1].encode()[:byte].decode())

    def before_typing(start: int, end: int) -> str:
        closing = ""
        for token in tokens:
            begin, finish = (starts[line - 1] + column for line, column in (token.start, token.end))
            if begin < start < finish:  # In an f-string.
                return text[:start] + CURSOR + text[end:]
            if begin >= start and token.type == tokenize.NEWLINE:
                return text[:start] + CURSOR + closing + text[begin:]
            if begin < start and token.string in CLOSING:
                closing = CLOSING[token.string] + closing
            elif begin < start and token.string in CLOSING.values():
                closing = closing[1:]
        raise ValueError("The file does not end with a new line.")

    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            end = offset(node.end_lineno, node.end_col_offset)
            yield "attribute", node.attr, before_typing(end - len(node.attr), end)
        elif isinstance(node, ast.keyword) and node.arg:
            start = offset(node.lineno, node.col_offset)
            yield "keyword", f"{node.arg}=", before_typing(start, start + len(node.arg))


def completions(analysis: Analysis) -> None:
    for label, is_tuned_on in (("tracks tuned on", True), ("other tracks", False)):
        hits: dict[str, list[bool]] = {"attribute": [], "keyword": []}
        for files, name in solutions(is_tuned_on):
            for kind, wanted, text in places(files[name]):
                hits[kind].append(wanted in analysis.complete(text, files, name))
        for kind, each in hits.items():
            show(f"{kind} offered, {label}", share(each))
    times = analysis.times
    show(
        "processor time for a completion: median / p95",
        f"{statistics.median(times):.0f} / {p95(times):.0f} ms",
    )


def slipped() -> Iterator[str]:
    """Solutions with one sign or one space of indentation left out."""
    chance = random.Random(1)
    texts = [files[name] for files, name in solutions(is_tuned_on=False)]
    for text in chance.choices(texts, k=SLIPS):
        found = chance.choice(list(re.finditer(r"""(?m)[()\[\]{}:,."=]|^ """, text)))
        yield text[: found.start()] + text[found.end() :]


def slips(analysis: Analysis) -> None:
    marked: dict[bool, list[bool]] = {True: [], False: []}
    for text in slipped():
        marked[compiles(text)].append(any("isSyntax" in p for p in analysis.ask("problems", text)))
    show("slips that Python refuses, marked", share(marked[False]))
    show("slips that Python accepts, marked as syntax errors", share(marked[True]))


def false_marks(analysis: Analysis) -> None:
    """On code that nobody here wrote, and that the marks were not tuned on."""
    site = Path(sysconfig.get_path("purelib"))
    files = [
        file for name in ("django", "celery", "starlette") for file in (site / name).rglob("*.py")
    ]
    texts = [text for file in files if 0 < len(text := file.read_text()) < 100_000]
    show(
        "files of Django, Celery and Starlette with a mark",
        share([bool(analysis.problems(t)) for t in texts]),
    )


def compiles(text: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(text, "main.py", "exec")
        except SyntaxError:
            return False
    return True


def share(each: list[bool]) -> str:
    return f"{sum(each):,} of {len(each):,}: {sum(each) / len(each):.1%}"
