"""What a lesson can draw of a run. The figures come from the program, so any size is cut to fit."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat

from lessons.lab.values.text import Text

_Row = TypeVar("_Row")
_ROWS = 60
_CHARS = 300
_DEPTH = 8

Label = Annotated[Text, AfterValidator(lambda t: t if len(t) <= _CHARS else f"{t[:_CHARS]}…")]
Rows = Annotated[list[_Row], AfterValidator(lambda rows: rows[:_ROWS])]
Number = Annotated[FiniteFloat, Field(ge=-1e15, le=1e15)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0


class Passage(_Part):
    name: Label
    score: Number
    text: Label = ""
    # It holds the answer.
    is_wanted: bool = False


class Ranking(_Part):
    """Passages, best first."""

    kind: Literal["ranking"] = "ranking"
    title: Label
    passages: Rows[Passage]

    def rows(self) -> Iterator[tuple[Passage, float]]:
        """Each with its bar's length. SQLite's best scores are those furthest below zero."""
        scores = [each.score for each in self.passages]
        sign = -1 if max(scores, default=0) <= 0 else 1
        most = max((sign * score for score in scores), default=0)
        return ((each, _percent(max(sign * each.score, 0), most)) for each in self.passages)

    def lines(self) -> Iterator[str]:
        for each in self.passages:
            yield f"{each.score:.3f}  {each.name}{'  (holds the answer)' if each.is_wanted else ''}"


class Span(_Part):
    name: Label
    # In seconds, from any origin.
    start: Number
    end: Number
    depth: int = Field(default=0, ge=0)
    is_error: bool = False

    @property
    def seconds(self) -> float:
        return max(self.end - self.start, 0)

    @property
    def indents(self) -> range:
        return range(min(self.depth, _DEPTH))


class Waterfall(_Part):
    """Spans on one line of time, each after its parent."""

    kind: Literal["waterfall"] = "waterfall"
    title: Label
    spans: Rows[Span]

    def rows(self) -> Iterator[tuple[Span, float, float, float]]:
        """Each with the second at which it began, and its bar's offset and length."""
        first = min((each.start for each in self.spans), default=0)
        whole = max((each.start + each.seconds for each in self.spans), default=0) - first
        for each in self.spans:
            after = each.start - first
            yield each, after, _percent(after, whole), _percent(each.seconds, whole)

    def lines(self) -> Iterator[str]:
        for each, after, _, _ in self.rows():
            name = "  " * len(each.indents) + each.name + (" (failed)" if each.is_error else "")
            yield f"{after:7.2f} s  +{each.seconds:.2f} s  {name}"


class Window(_Part):
    """The tokens of each request, against the most that the model takes."""

    kind: Literal["window"] = "window"
    title: Label
    size: int = Field(ge=1)
    tokens: Rows[int]

    @property
    def edge(self) -> float:
        return _percent(self.size, max([self.size, *self.tokens]))

    def rows(self) -> Iterator[tuple[int, float]]:
        return ((each, _percent(each, max([self.size, *self.tokens]))) for each in self.tokens)

    def lines(self) -> Iterator[str]:
        for number, each in enumerate(self.tokens, 1):
            over = " (over)" if each > self.size else ""
            yield f"request {number}: {each:,} of {self.size:,} tokens{over}"


Picture = Annotated[Ranking | Waterfall | Window, Field(discriminator="kind")]
