"""A class's grid as CSV."""

import csv
import unicodedata
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from django.core.paginator import Paginator
from django.http import HttpResponse

from tutor.classes.grid import Grid, LessonResult

_LEARNERS_AT_ONCE = 500


def write(grid: Grid, file: HttpResponse) -> None:
    zone = ZoneInfo(grid.classroom.timezone)
    parts = (f"first passed ({zone})", "attempts", "solution opened first", "late")
    headings = [f"{column.lesson.title}: {part}" for column in grid.columns for part in parts]
    file.write("\ufeff")  # Without it, Excel does not read the file as UTF-8.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_text, ["learner", "passed", *headings]))
    for page in Paginator(grid.learners, _LEARNERS_AT_ONCE):
        for row in grid.rows(page):
            values = [value for result in row.results for value in _values(result, zone)]
            writer.writerow([as_text(row.learner.email), row.passed, *values])


def as_text(text: str) -> str:
    """With an apostrophe in front of whatever a spreadsheet would take for a formula."""
    plain = unicodedata.normalize("NFKC", text).lstrip()
    return f"'{text}" if plain.startswith(("=", "+", "-", "@")) else text


def _values(result: LessonResult, zone: ZoneInfo) -> Iterator[str | int]:
    passed_at = result.first_passed_at
    yield f"{passed_at.astimezone(zone):%Y-%m-%d %H:%M}" if passed_at else ""
    yield result.attempts
    yield "yes" if result.saw_solution_first else "no"
    yield "no" if not result.is_late else "yes" if passed_at else "overdue"
