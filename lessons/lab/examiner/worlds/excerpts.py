"""What a report shows of a file. The program decides its size, so only a part is compared."""

from bisect import bisect
from dataclasses import replace

from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.values.changes import ShownFile
from lessons.lab.values.differences import Kind, Line, differences
from lessons.sandbox.config import KIB

_NAME_CHARS = 200
_LINES = 200
_COMPARED_BYTES = 64 * KIB
_CONTEXT_BYTES = 1000


def shown_file(
    name: str, before: bytes | None, after: bytes | None, budget: TextBudget
) -> ShownFile:
    """None is no file. An unchanged one is shown from its start."""
    file = ShownFile(name=budget.clip(name, _NAME_CHARS))
    if before != after:
        file.change = "added" if before is None else "removed" if after is None else "changed"
    if budget.left <= 0:
        file.is_cut = True
        return file
    old, new = before or b"", after or b""
    if b"\0" in old or b"\0" in new:
        size = len(old if after is None else new)
        file.differences = [Line("same", f"({size:,} bytes that are not text)")]
        return file
    if file.change:
        old, new = _without_what_agrees(old, new)
    file.is_cut = max(len(old), len(new)) > _COMPARED_BYTES
    for line in _lines(_text(old), _text(new), file.change):
        if budget.left <= 0 or len(file.differences) == _LINES:
            file.is_cut = True
            break
        budget.left -= len(line.kind)
        file.differences.append(replace(line, text=budget.clip(line.text)))
    return file


def _text(data: bytes) -> str:
    return data[:_COMPARED_BYTES].decode(errors="replace")


def _lines(old: str, new: str, change: str) -> list[Line]:
    if change == "changed":
        return differences(old, new, _LINES)
    kind: Kind = "added" if change == "added" else "removed" if change else "same"
    text = (new or old).rstrip()
    return [Line(kind, line) for line in text.split("\n", _LINES) if text]


def _without_what_agrees(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """At their start and at their end, but for a few lines."""
    start = _skippable(old, new)
    old, new = old[start:], new[start:]
    end = _skippable(old[::-1], new[::-1])
    return old[: len(old) - end], new[: len(new) - end]


def _skippable(old: bytes, new: bytes) -> int:
    sizes = range(1, min(len(old), len(new)) + 1)
    agreed = bisect(sizes, False, key=lambda size: not new.startswith(memoryview(old)[:size]))
    start = max(agreed - _CONTEXT_BYTES, 0)
    return start and max(old.find(b"\n", start, agreed) + 1, start)
