"""Two traces, step beside step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from lessons.lab.values.report import Step
from lessons.pages.comparison.contents import NEW_MESSAGES, Content
from lessons.pages.comparison.fields import Difference, differences
from lessons.pages.comparison.pairing import Pairer
from lessons.pages.comparison.texts import Listing, side_by_side

# A page shows this many rows that differ, and folds away this many that agree.
_DIFFERING_ROWS = 100
_AGREEING_ROWS = 100
_FIELDS_SOUGHT = 80
_FIELDS_IN_A_ROW = 8
_LINES_IN_A_FIELD = 30
# Over the whole trace. Past it, a field gets its first lines only.
_LINES = 600
_FIRST_LINES = 2


@dataclass(frozen=True)
class Numbered:
    number: int
    step: Step


@dataclass(frozen=True)
class Field:
    path: tuple[str, ...]
    listing: Listing


@dataclass
class Row:
    left: Numbered | None
    right: Numbered | None
    differences: list[Difference] = field(default_factory=list)
    # Of requests: they still differ in a way that earlier ones did, such as a tool's description.
    differs_as_before: bool = False
    # The first differences, laid out. Only a row that is shown has them.
    fields: list[Field] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return bool(self.differences or self.only_in)

    @property
    def only_in(self) -> str:
        """The run that has this step, if the other has none like it."""
        return "B" if not self.left else "" if self.right else "A"

    @property
    def has_more(self) -> bool:
        return len(self.differences) > len(self.fields)


@dataclass(frozen=True)
class Stretch:
    """Rows in a series, which all agree, all differ, or are all of one run."""

    differs: bool
    rows: list[Row]
    is_listed: bool = True

    @property
    def differs_as_before(self) -> bool:
        return any(row.differs_as_before for row in self.rows)


@dataclass(frozen=True)
class Traces:
    rows: list[Row]
    stretches: list[Stretch]
    # Rows that differ, and for which there was no room.
    left_out: int
    has_outlines: bool

    @property
    def parting(self) -> Row | None:
        return next((row for row in self.rows if row.differs), None)


def side_by_side_traces(left: Sequence[Content], right: Sequence[Content]) -> Traces:
    rows = list(_rows(left, right))
    stretches = list(_stretches(rows))
    shown = [row for stretch in stretches if stretch.differs for row in stretch.rows]
    _lay_out(shown)
    has_outlines = any(content.is_outline for content in (*left, *right))
    return Traces(rows, stretches, sum(row.differs for row in rows) - len(shown), has_outlines)


def _rows(left: Sequence[Content], right: Sequence[Content]) -> Iterator[Row]:
    pairer = Pairer()
    standing: set[Difference] = set()
    for i, j in pairer.pair([each.key for each in left], [each.key for each in right]):
        row = Row(_numbered(left, i), _numbered(right, j))
        if i is not None and j is not None and left[i].key != right[j].key:
            found = list(islice(_between(left[i], right[j], pairer), _FIELDS_SOUGHT))
            row.differences = found
            if left[i].outline and len(found) < _FIELDS_SOUGHT:
                row.differences = [each for each in found if each not in standing]
                row.differs_as_before = len(row.differences) < len(found)
                standing.update(filter(_is_a_setting, found))
        yield row


def _numbered(contents: Sequence[Content], index: int | None) -> Numbered | None:
    return None if index is None else Numbered(index + 1, contents[index].step)


def _between(left: Content, right: Content, pairer: Pairer) -> Iterator[Difference]:
    if left.is_outline or right.is_outline:
        return differences(left.outline, right.outline, pairer)
    return differences(left.fields, right.fields, pairer)


def _is_a_setting(difference: Difference) -> bool:
    """The rest belongs to one request, and is news each time that it differs."""
    return difference.path[0] not in (NEW_MESSAGES, "input", "request", "refusal", "fault")


def _stretches(rows: list[Row]) -> Iterator[Stretch]:
    differing, agreeing = _DIFFERING_ROWS, _AGREEING_ROWS
    for (differs, _), group in groupby(rows, key=lambda row: (row.differs, row.only_in)):
        series = list(group)
        if differs:
            yield Stretch(True, series[:differing])
            if (differing := differing - len(series)) <= 0:
                return
        else:
            is_listed = len(series) <= agreeing
            agreeing -= len(series) if is_listed else 0
            yield Stretch(False, series, is_listed)


def _lay_out(rows: list[Row]) -> None:
    pairer, lines = Pairer(), _LINES
    for row in rows:
        for found in row.differences[: _FIELDS_IN_A_ROW if lines > 0 else 1]:
            room = _LINES_IN_A_FIELD if lines > 0 else _FIRST_LINES
            listing = side_by_side(found.left, found.right, pairer, room)
            lines -= sum(max(len(block.left), len(block.right)) for block in listing.blocks)
            row.fields.append(Field(found.path, listing))
