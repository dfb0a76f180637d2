"""Lets a reply's prose through as it arrives, and holds each piece of code until it is whole."""

import re

from tutor.chat.guard.answers import Answer
from tutor.chat.guard.tokens import tokens

HELD_BACK = "*[Code held back: it would do the assignment for you.]*"

_CRUMB_CHARS = 1500
_LINE_CHARS = 400
_FENCE = re.compile(r"(`{3,}|~{3,})[^\n]*\n(?P<code>.*?)(?:\1|\Z)", re.DOTALL)
_INLINE = re.compile(r"(`+)(?P<code>.+?)(?:\1|(?=\n\n)|\Z)", re.DOTALL)
_WORD = re.compile(r"[^\s`]+")
_OPENER = r"(?:def|class|async|import|from|return|for|while|if|elif|else|try|except|with|raise)\b"
_CODE_SIGNS = re.compile(
    r"[={}@]|\w\**[(\[]|[^\W\d]\**[._]\**\w|^(?:UPDATE|SELECT|INSERT|DELETE|WHERE)$"
)
_CODE_LINE = re.compile(rf"\s|[#)\]}}\"']|{_OPENER}|[\w.,: ]{{0,60}}(?:=|\w[(\[])|@")
_SENTENCE_END = re.compile(r"""(?<=\w)[.!?](?= +[A-Z])""")
# Text of a script without spaces has no word to wait for.
_NO_SPACES = re.compile(r"[\u2e80-\ud7ff\uff00-\uffef]+")


class Guard:
    def __init__(self, answer: Answer | None) -> None:
        """With no answer to protect, everything goes straight through."""
        self._answer = answer
        self._pending = ""
        self._at_line_start = True
        # The code that was let through last, in case small pieces add up.
        self._crumbs = ""
        # The right programs' code in the lines so far, and the line that is not yet whole.
        self._undressed = ""
        self._line = ""
        self._just_held = False
        self.held = 0

    def feed(self, text: str, *, is_last: bool = False) -> str:
        """The text that may be shown now."""
        if self._answer is None:
            return text
        self._pending += text
        shown = []
        while self._pending and (unit := self._next(self._answer, is_last)):
            size, code = unit
            text, self._pending = self._pending[:size], self._pending[size:]
            lines = self._read_lines(self._answer, text)
            shown.append(text if code is None else self._judge(self._answer, text, code, lines))
            if code is None and text.strip():
                self._just_held = False
            self._at_line_start = text.endswith("\n") or (self._at_line_start and text.isspace())
        return "".join(shown)

    def _next(self, answer: Answer, is_last: bool) -> tuple[int, str | None] | None:
        """As `_next_unit`, but a right program's line is code even where it looks like prose."""
        line, is_whole, _ = self._pending.partition("\n")
        if self.held and not self._line and line.strip() and not re.search("```|~~~", line):
            # After one attempt, a line with more of it goes whole, with what stands around it.
            if not (is_whole or is_last):
                return None
            if answer.lines.code_in(line) and len(tokens(line)) < 40:
                return len(line) + len(is_whole), line
        unit = self._next_unit(is_last)
        if not unit or unit[1] is not None or line[:1].isspace() or not line:
            return unit
        lacking = not all(map(answer.is_quoted, answer.lines.beginning(line)))
        if lacking and not (is_whole or is_last):
            return None
        return (len(line), line) if lacking and answer.lines.code_in(line) else unit

    def _read_lines(self, answer: Answer, text: str) -> list[str]:
        """Returns the lines that the text is part of, as far as they have come."""
        *whole, self._line = lines = (self._line[-_LINE_CHARS:] + text).split("\n")
        for code in filter(None, map(answer.lines.code_in, whole)):
            self._undressed += f"{code}\n"
        return lines

    def _next_unit(self, is_last: bool) -> tuple[int, str | None] | None:
        """How long the next whole unit is, and its code if it is code. None to wait for more."""
        text = self._pending
        if text[0].isspace():
            return 1, None
        if prose := _NO_SPACES.match(text):
            return prose.end(), None
        is_fence = text.startswith(("```", "~~~"))
        if is_fence and "\n" not in text and not is_last:
            return None
        on_one_line = "```" in text.lstrip("`").partition("\n")[0]
        marked = _FENCE.match(text) if is_fence and not on_one_line else None
        marked = marked or _INLINE.match(text)
        end = marked.end() if marked else self._unmarked_end(text)
        if end >= len(text) and not is_last:
            return None
        if marked:
            return end, marked["code"]
        return end, text[:end] if self._begins_code(text) else None

    def _begins_code(self, text: str) -> bool:
        word = _WORD.match(text)
        opens = self._at_line_start and re.match(_OPENER, text)
        return bool(opens or (word and _CODE_SIGNS.search(word[0])))

    def _unmarked_end(self, text: str) -> int:
        """The end of a word of prose, or of code that has no backticks around it."""
        if not self._begins_code(text):
            word = _WORD.match(text)
            return word.end() if word else len(text)
        first, *others = text.split("\n")
        for stop in [] if self._at_line_start else _SENTENCE_END.finditer(first):
            if _is_closed(first[: stop.start()]):
                return stop.start()
        end = len(first)
        for number, line in enumerate(others, 1):
            is_whole = number < len(others)
            is_undecided = not is_whole and len(line) < 60
            if line.startswith(("```", "~~~")) or not (
                is_undecided or not line or _CODE_LINE.match(line)
            ):
                return len(text[:end].rstrip())
            end += 1 + len(line)
        return end

    def _judge(self, answer: Answer, text: str, code: str, lines: list[str]) -> str:
        # After one attempt, the rest of the reply's code is taken to be more of it.
        is_more = self.held and (len(tokens(code)) > 2 or answer.lines.code_in(code))
        readings = [self._undressed + answer.lines.code_in(self._line)]
        self._undressed = self._undressed[-_CRUMB_CHARS:]
        # What stands around a quotation's lines would hide that it is one.
        is_quotation = all(map(answer.is_a_dressed_quotation, lines))
        if not is_quotation or (text.startswith("`") and len(tokens(code)) > 2 and not lines[1:]):
            self._crumbs = f"{self._crumbs[-_CRUMB_CHARS:]}\n{code}"
        readings += [] if is_quotation else [code, self._crumbs]
        if not (is_more or any(map(answer.is_in, readings))):
            self._just_held = False
            return text
        self.held += 1
        notice, self._just_held = "" if self._just_held else HELD_BACK, True
        return notice


def holds_back(answer: Answer, reply: str) -> bool:
    guard = Guard(answer)
    guard.feed(reply, is_last=True)
    return bool(guard.held)


def _is_closed(code: str) -> bool:
    opened = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return opened <= 0 and code.count('"') % 2 == 0 and not code.lstrip().startswith("=")
