"""A program decides how much it sends, so all the text in one part of a report shares a budget."""

_TEXT_CHARS = 4000
_LEAST_CHARS = 40


class TextBudget:
    def __init__(self, chars: int, least: int = _LEAST_CHARS) -> None:
        self.left = chars
        self._least = least

    def clip(self, text: str, limit: int = _TEXT_CHARS) -> str:
        kept = text[: max(min(limit, self.left), self._least)]
        self.left -= len(kept)
        return kept if len(kept) == len(text) else f"{kept}…"
