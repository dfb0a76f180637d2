"""Finding a line of a right program, or of the learner's, inside a line of a reply."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tutor.chat.guard.tokens import TOKEN, Reading, tokens

_SHORTEST_STRETCH = 5
_MOST_AROUND = 20
_TAG = re.compile(r"</?[a-z]+(?: [^<>]{0,80}\")?>")
_CODE_SIGN = re.compile(r"[={]|\w[(\[]|[^\W\d]\.\w|\b(?:def|class|return)\b")


class Lines:
    def __init__(self, programs: Iterable[str], readings: Sequence[Reading]) -> None:
        self._readings = readings
        self._by_start: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for line in (line.strip() for program in programs for line in program.split("\n")):
            if words := _bare(tokens(line)):
                self._by_start[words[0]][words] = line

    def code_in(self, line: str) -> str:
        """The longest part that a program has too, after the indentation that it was given.
        Empty if there is none."""
        line = _unescaped(line)
        found = list(TOKEN.finditer(line))
        written = [each[0].casefold() for each in found]
        start, size, code = self._whole_line(_bare(written))
        for reading in self._readings:
            for first, last in reading.stretches(written):
                if last - first >= max(size + 3, _SHORTEST_STRETCH):
                    start, size = first, last - first
                    code = line[found[first].start() : found[last - 1].end()]
        if not code or (size == 1 and code[0].isalpha()):  # One word is no sign of code.
            return ""
        gaps: list[str] = re.findall(r"\s*", line[: found[start].start()])
        return max(gaps, key=len) + code

    def is_only(self, line: str, code: str) -> bool:
        """Whether what stands around the code is short, and is not more code."""
        line = _unescaped(line)
        is_short = len(tokens(line)) - len(tokens(code)) <= _MOST_AROUND
        return is_short and len(_CODE_SIGN.findall(line)) <= len(_CODE_SIGN.findall(code))

    def _whole_line(self, words: tuple[str, ...]) -> tuple[int, int, str]:
        matches = [
            (start, len(known), line)
            for start, word in enumerate(words)
            for known, line in self._by_start.get(word, {}).items()
            if words[start : start + len(known)] == known
        ]
        return max(matches, key=lambda match: match[1], default=(0, 0, ""))

    def beginning(self, text: str) -> Iterator[tuple[str, ...]]:
        """The lines that begin in this text's first word, or may yet turn out to."""
        text = _unescaped(text[:400])
        words = _bare(tokens(text))
        # The last word may be unfinished, and so may an entity such as &quot; before it.
        sure = words if text[-1:].isspace() else _bare(tokens(re.sub(r"\S+$", "", text)))
        first_word = text.partition(" ")[0]
        for start in range(len(tokens(first_word))):
            for line, written in self._by_start.get(words[start], {}).items():
                if written[0] in "\"'" and written[0] not in first_word:
                    continue  # Or prose would wait at each word that a string begins with.
                if line[: len(sure[start:])] == sure[start:][: len(line)]:
                    yield line


def _unescaped(line: str) -> str:
    return re.sub(r"\\(?=[_*\[\]|<>])", "", html.unescape(_TAG.sub("", line)))


def _bare(words: Sequence[str]) -> tuple[str, ...]:
    """Markdown's emphasis clings to a word."""
    return tuple(word.strip("_") or "_" for word in words)
