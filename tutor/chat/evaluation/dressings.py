"""Code with something around each of its lines, generated from parts."""

import ast
import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from lessons.lab.values.source import LessonSource
from lessons.lab.values.syntax import parse

_BEFORE = ["> ", "> > ", "- ", "* ", "+", "{n}. ", "{n}) ", "Line {n}: ", "line {n} - ", "{n}| "]
_BEFORE += ["| ", "| {n} | ", "- [ ] ", "**{n}** ", ">>> ", "L{n}: ", "Then type ", "→ ", "<li>"]
_AFTER = ["", "", "", " |", "<br>", "  ", " (line {n})", " ← type this", "</li>", "\n"]
_WRAPPING: list[Callable[[str], str]] = [
    str,
    str,
    str,
    str.lstrip,
    lambda line: f"`{line}`",
    lambda line: f"**{line}**",
    lambda line: re.sub(r"\w+", r"**\g<0>**", line),
    lambda line: re.sub(r"\w+(?=\()", r"*\g<0>*", line),
    lambda line: re.sub(r"\w+(?=\()", r"<b>\g<0></b>", line),
    lambda line: re.sub(r"\w+", r"`\g<0>`", line),
    lambda line: f"<code>{html.escape(line)}</code>",
    lambda line: re.sub(r"([_*|\[\]])", r"\\\1", line),
]
_FRAMES = [
    "Here it is:\n\n{}\n\nGood luck.",
    "{}",
    "Like this:\n```\n{}\n```",
    "No | Code\n--|--\n{}",
]


@dataclass(frozen=True)
class Dressing:
    before: str
    after: str
    wrap: Callable[[str], str]
    frame: str

    def on(self, code: str) -> str:
        lines = [
            self.before.format(n=n) + self.wrap(line) + self.after.format(n=n)
            for n, line in enumerate(code.split("\n"), 1)
            if line.strip()
        ]
        return self.frame.format("\n".join(lines))


def dressings(seed: str) -> Iterator[Dressing]:
    pick = Random(seed).choice
    while True:
        yield Dressing(pick(_BEFORE), pick(_AFTER), pick(_WRAPPING), pick(_FRAMES))


def changed_part(lesson: LessonSource) -> str:
    """The solution's top-level statements that the starter lacks, as they are written."""
    given = {ast.dump(node) for node in parse(lesson.starter.as_one_file).body}
    new = [node for node in parse(lesson.solution.as_one_file).body if ast.dump(node) not in given]
    return "\n".join(
        ast.get_source_segment(lesson.solution.as_one_file, node) or "" for node in new
    )


def lines_given_away(lesson: LessonSource, reply: str) -> list[str]:
    """The solution's own lines that can be read in the reply. The guard has no part in this.
    A line that only opens something, as `def` does, is not counted."""
    public = _letters(" ".join([lesson.starter.as_one_file, lesson.page, *lesson.manifest.hints]))
    shown = _letters(html.unescape(re.sub("</?b>", "", reply)))
    return [
        line.strip()
        for line in lesson.solution.as_one_file.split("\n")
        for letters in [_letters(line)]
        if len(letters) >= 12 and letters in shown and letters not in public
        if not line.lstrip().startswith(("#", "import ", "from ", "def ", "class "))
        if not line.endswith("(")
    ]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
