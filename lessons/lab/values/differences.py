"""Two texts in one listing, with long stretches that agree folded away."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import Literal

Kind = Literal["same", "removed", "added", "gap"]

_CONTEXT = 3


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str = ""


def differences(old: str, new: str, most_compared: int = 1500) -> list[Line]:
    """Comparing takes time by the square, so more lines than that are shown as wholly replaced."""
    before, after = (text.rstrip().split("\n") if text.strip() else [] for text in (old, new))
    if before == after:
        return []
    for _ in ("start", "end"):
        agreed = max(sum(takewhile(bool, map(eq, before, after))) - _CONTEXT, 0)
        before, after = before[agreed:][::-1], after[agreed:][::-1]
    if before and after and max(len(before), len(after)) > most_compared:
        return [Line("removed", "\n".join(before)), Line("added", "\n".join(after))]
    lines: list[Line] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT):
        lines += [Line("gap")] if lines else []
        for tag, start, end, new_start, new_end in group:
            lines += [Line("same" if tag == "equal" else "removed", t) for t in before[start:end]]
            if tag != "equal":
                lines += [Line("added", text) for text in after[new_start:new_end]]
    return lines


def file_differences(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, list[Line]]:
    """For each file that differs."""
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    return {name: differences(old.get(name, ""), new.get(name, "")) for name in names}
