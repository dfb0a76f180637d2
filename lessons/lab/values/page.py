"""The parts of a lesson's page that can be run and checked."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.token import Token

RUNNABLE = "python run"
# Stands for a value that differs from run to run, as in «the time».
VARIES = re.compile("«[^»\n]*»")


@dataclass(frozen=True)
class Example:
    line: int
    code: str
    output: str | None


def examples(page: str) -> list[Example]:
    fences = _fences(page)
    return [
        Example(
            line=fence.map[0] + 1 if fence.map else 0,
            code=fence.content,
            output=following.content if following and kind(following) == "output" else None,
        )
        for fence, following in zip_longest(fences, fences[1:])
        if kind(fence) == RUNNABLE
    ]


def expected_output(page: str) -> str | None:
    return next((fence.content for fence in _fences(page) if kind(fence) == "expected"), None)


def matches(shown: str, printed: str) -> bool:
    pattern = ".+".join(map(re.escape, VARIES.split(_trimmed(shown))))
    return re.fullmatch(pattern, _trimmed(printed)) is not None


def kind(fence: Token) -> str:
    return " ".join(fence.info.lower().split())


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def _fences(page: str) -> list[Token]:
    return [token for token in MarkdownIt("js-default").parse(page) if token.type == "fence"]
