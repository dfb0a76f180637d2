"""Lets a reply's prose through as it arrives, and holds each piece of code until it is whole."""

import re

from tutor.chat.guard.answers import Answer, tokens

HELD_BACK = "*[Code held back: it would do the assignment for you.]*"

_CRUMB_CHARS = 1500
_FENCE = re.compile(r"(`{3,}|~{3,})[^\n]*\n(?P<code>.*?)(?:\1|\Z)", re.DOTALL)
_INLINE = re.compile(r"(`+)(?P<code>.+?)(?:\1|(?=\n\n)|\Z)", re.DOTALL)
_WORD = re.compile(r"[^\s`]+")
_OPENER = r"(?:def|class|async|import|from|return|for|while|if|elif|else|try|except|with|raise)\b"
_CODE_SIGNS = re.compile(r"[={}@]|\w[(\[]|[^\W\d][._]\w|^(?:UPDATE|SELECT|INSERT|DELETE|WHERE)$")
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
        self._just_held = False
        self.held = 0

    def feed(self, text: str, *, is_last: bool = False) -> str:
        """The text that may be shown now."""
        if self._answer is None:
            return text
        self._pending += text
        shown = []
        while self._pending and (unit := self._next_unit(is_last)):
            size, code = unit
            text, self._pending = self._pending[:size], self._pending[size:]
            shown.append(text if code is None else self._judge(self._answer, text, code))
            if code is None and text.strip():
                self._just_held = False
            self._at_line_start = text.endswith("\n") or (self._at_line_start and text.isspace())
        return "".join(shown)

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

    def _judge(self, answer: Answer, text: str, code: str) -> str:
        # After one attempt, the rest of the reply's code is taken to be more of it.
        is_more = self.held and len(tokens(code)) > 2
        if not (is_more or answer.is_in(code) or answer.is_in(f"{self._crumbs}\n{code}")):
            self._crumbs = f"{self._crumbs}\n{code}"[-_CRUMB_CHARS:]
            self._just_held = False
            return text
        self.held += 1
        notice, self._just_held = "" if self._just_held else HELD_BACK, True
        return notice


def _is_closed(code: str) -> bool:
    opened = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return opened <= 0 and code.count('"') % 2 == 0 and not code.lstrip().startswith("=")
