"""Two programs side by side in one listing, with long stretches that agree folded away."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

_CONTEXT = 3
# Comparing takes time by the square, so longer programs are shown as wholly replaced.
_COMPARED_LINES = 1500


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "removed", "added", "gap"]
    text: str = ""


def differences(old: str, new: str) -> list[Line]:
    before, after = old.rstrip().split("\n"), new.rstrip().split("\n")
    if before == after:
        return []
    if max(len(before), len(after)) > _COMPARED_LINES:
        return [Line("removed", old), Line("added", new)]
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
