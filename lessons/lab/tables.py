"""The shop as a learner is shown it after a run."""

from collections.abc import Container, Iterator

from lessons.lab.report import ShownRow, Table
from lessons.lab.shop import Row, Shop, Stock

_ROWS = 100
_CELL_CHARS = 300


def tables(stock: Stock, after: Shop) -> list[Table]:
    shown = []
    for name, columns in stock.columns.items():
        rows = list(_rows(name, stock.shop(), after, stock.hidden))
        kept = sorted(range(len(rows)), key=lambda place: not rows[place].change)[:_ROWS]
        left_out = len(rows) - len(kept)
        shown.append(
            Table(
                name=name, columns=columns, rows=[rows[p] for p in sorted(kept)], left_out=left_out
            )
        )
    return shown


def _rows(
    table: str, before: Shop, after: Shop, hidden: Container[tuple[str, int]]
) -> Iterator[ShownRow]:
    old_rows, new_rows = before.tables[table], after.tables[table]
    for id in sorted(old_rows.keys() | new_rows.keys()):
        old, new = old_rows.get(id), new_rows.get(id)
        if old and new and old != new:
            changed = [place for place, column in enumerate(new) if new[column] != old[column]]
            yield ShownRow(values=_cells(new), change="changed", changed_columns=changed)
        elif old != new:
            yield ShownRow(values=_cells(new or old_rows[id]), change="added" if new else "removed")
        elif (table, id) not in hidden:
            yield ShownRow(values=_cells(old_rows[id]))


def _cells(row: Row) -> list[str | int | float | None]:
    return [value[:_CELL_CHARS] if isinstance(value, str) else value for value in row.values()]
