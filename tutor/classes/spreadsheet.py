"""A class's grid as CSV."""

import csv
import unicodedata
from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

from django.core.paginator import Paginator

from tutor.classes.grid import Cell, Grid

_LEARNERS_AT_ONCE = 500


def write(grid: Grid, file: Any) -> None:
    zone = ZoneInfo(grid.classroom.timezone)
    parts = (f"first passed ({zone})", "attempts", "solution opened first", "late")
    headings = [f"{column.lesson.title}: {part}" for column in grid.columns for part in parts]
    file.write("\ufeff")  # Without it, Excel does not read the file as UTF-8.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_text, ["learner", "passed", *headings]))
    for page in Paginator(grid.learners, _LEARNERS_AT_ONCE):
        for row in grid.rows(page):
            cells = [value for cell in row.cells for value in _values(cell, zone)]
            writer.writerow([as_text(row.learner.email), row.passed, *cells])


def as_text(text: str) -> str:
    """With an apostrophe in front of whatever a spreadsheet would take for a formula."""
    plain = unicodedata.normalize("NFKC", text).lstrip()
    return f"'{text}" if plain.startswith(("=", "+", "-", "@")) else text


def _values(cell: Cell, zone: ZoneInfo) -> Iterator[str | int]:
    passed_at = cell.first_passed_at
    yield f"{passed_at.astimezone(zone):%Y-%m-%d %H:%M}" if passed_at else ""
    yield cell.attempts
    yield "yes" if cell.saw_solution_first else "no"
    yield "no" if not cell.is_late else "yes" if passed_at else "overdue"
