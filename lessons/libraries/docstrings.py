"""Cuts a docstring down to what a tooltip shows."""

import re
import textwrap
from collections.abc import Iterable

_LONGEST = 320
# Written in C, a function often begins with its signature. Others begin with a link or a notice.
_NOT_PROSE = re.compile(r"[\w.]+\(.*\)( *-+>.*)?$|[\w.]+\([^)]*$|!!!|Usage docs|Args:|\.\. |--$")
_LINK = re.compile(r"\[([^\]]+)\](\([^)]*\)|\[[^\]]*\])")


def shorten(docstring: str, parameters: Iterable[str] = ()) -> str:
    """The first paragraph, and then a line for each parameter that it describes."""
    described = [
        f"    {name}: {text}" for name in parameters if (text := _parameter(docstring, name))
    ]
    summary = _summary(docstring)
    return "\n".join([summary, "", "Args:", *described]) if described else summary


def _summary(docstring: str) -> str:
    for paragraph in re.split(r"\n\s*\n", docstring.strip()):
        if paragraph and not _NOT_PROSE.match(paragraph.partition("\n")[0].strip()):
            return _one_line(paragraph.partition("Args:")[0])
    return ""


def _parameter(docstring: str, name: str) -> str:
    """Google's style has the text after the colon. NumPy's has a type there, and the text below."""
    heading = rf"^( *)\**{name}(?: \(.*?\))?(?::| : .*)"
    found = re.search(rf"{heading}(.*(?:\n\1 +\S.*)*)", docstring, re.MULTILINE)
    return _one_line(found[2]) if found else ""


def _one_line(paragraph: str) -> str:
    text = " ".join(_LINK.sub(r"\1", paragraph).replace("``", "`").split())
    if len(text) <= _LONGEST:
        return text
    sentences, stop, _ = text[:_LONGEST].rpartition(". ")
    return f"{sentences}." if stop else textwrap.shorten(text, _LONGEST, placeholder="…")
