"""A failure's message without the values in it, so that like failures can be counted together."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from lessons.lab.values.syntax import parse

_GAP = "…"
# Fewer words of a lesson's own than this could be in a message by chance.
_LEAST_CHARS = 12
# For the words that are not the lesson's: numbers, collections, and what stands in quotes.
_VALUES = re.compile(r"\{.*\}|\[.*\]|“[^”]*”|\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)|\d+(?:[-.:,]\d+)*")


@dataclass(frozen=True)
class _Wording:
    """A string in the lesson's code. A value goes between each two of its pieces."""

    pieces: tuple[str, ...]

    def span_in(self, text: str) -> tuple[int, int] | None:
        """From its first words to its last."""
        start, end = None, 0
        for piece in filter(None, self.pieces):
            if (found := text.find(piece, end)) < 0:
                return None
            start, end = found if start is None else start, found + len(piece)
        return start or 0, end


def template_of(message: str, files: Mapping[str, str]) -> str:
    """`files` are the lesson's. Its checks wrote the message, so they show what is fixed."""
    wordings = [w for name in sorted(files) if name.endswith("checks.py") for w in _in(files[name])]
    wordings.sort(key=lambda wording: -sum(map(len, wording.pieces)))
    reduced = "".join(_reduced(message, wordings, is_value=False))
    return " ".join(re.sub(f"{_GAP}(\\s*{_GAP})+", _GAP, reduced).split())


def _reduced(text: str, wordings: list[_Wording], *, is_value: bool) -> Iterator[str]:
    for wording in wordings:
        if span := wording.span_in(text):
            before, after = text[: span[0]], text[span[1] :]
            yield from _reduced(before, wordings, is_value=is_value or not wording.pieces[0])
            yield _GAP.join(filter(None, wording.pieces))
            yield from _reduced(after, wordings, is_value=is_value or not wording.pieces[-1])
            return
    yield _GAP if is_value and text.strip() else _VALUES.sub(_GAP, text)


@lru_cache(maxsize=256)
def _in(code: str) -> list[_Wording]:
    try:
        found = list(_pieces(parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return [_Wording(pieces) for pieces in found if sum(map(len, pieces)) >= _LEAST_CHARS]


def _pieces(tree: ast.AST) -> Iterator[tuple[str, ...]]:
    for node in ast.iter_child_nodes(tree):
        match node:
            case ast.JoinedStr(values=values):
                parts = (str(v.value) if isinstance(v, ast.Constant) else "\0" for v in values)
                yield tuple("".join(parts).split("\0"))
            # A whole sentence, where it is handed on. In a list it is more likely a check's data.
            case ast.Constant(value=str(text)) if not isinstance(
                tree, ast.List | ast.Tuple | ast.Dict
            ):
                if text.endswith("."):
                    yield (text,)
            case _:
                yield from _pieces(node)
