"""The shop as a learner is shown it after a run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lessons.lab.examiner.worlds.database import Row, Shop, Stock
from lessons.lab.values.report import ShownRow, Table

_ROWS = 100
_CELL_CHARS = 300
# A shorter text could be in a message by chance.
_TELLING_CHARS = 6

Key = tuple[str, int]


def tables(stock: Stock, after: Shop, said: str = "", tried: Sequence[Shop] = ()) -> list[Table]:
    """Rows that the checks hid stay hidden, unless they changed or `said` names them. A named one
    is shown as the checks last saw it change, in the shops that they `tried`."""
    before = stock.shop()
    named = _named(stock, said)
    seen = next((shop for shop in tried if _about(named, shop) != _about(named, before)), before)
    meant = _about(named, seen).keys() | named
    shown = []
    for name, columns in stock.columns.items():
        rows = list(_rows(name, stock, after, seen, meant))
        plain_last = sorted(
            range(len(rows)), key=lambda p: not (rows[p].change or rows[p].is_named)
        )
        kept = [rows[place] for place in sorted(plain_last[:_ROWS])]
        shown.append(Table(name=name, columns=columns, rows=kept, left_out=len(rows) - len(kept)))
    return shown


def _named(stock: Stock, said: str) -> set[Key]:
    """By its id, or by a text that no other row of its table has."""
    numbers = set(re.findall(r"(?i)(?:([a-z]+) )?(?<![\w.-])(\d{1,18})(?![\w-]|\.\d)", said))
    named = set()
    for table in {table for table, _ in stock.hidden} if said else ():
        rows, noun = stock.shop().tables[table], table.removesuffix("s").lower()
        # A low number is as likely to be a count, unless it follows the word for a row.
        ids = {
            int(number)
            for word, number in numbers
            if word.lower() == noun or (int(number) > len(rows) and word.lower() != "line")
        }
        times = Counter(value for row in rows.values() for value in row.values())
        for id, row in rows.items():
            own = (v for v in row.values() if isinstance(v, str) and times[v] == 1)
            if (table, id) in stock.hidden and (
                id in ids or any(len(text) >= _TELLING_CHARS and text in said for text in own)
            ):
                named.add((table, id))
    return named


def _about(named: set[Key], shop: Shop) -> dict[Key, Row]:
    """Those rows, and rows that refer to them, as a refund's `order_id` does to `orders`."""
    references = [(f"{table.removesuffix('s')}_id", id) for table, id in named]
    return {
        (table, id): row
        for table, rows in (shop.tables.items() if named else ())
        for id, row in rows.items()
        if (table, id) in named or any(row.get(column) == to for column, to in references)
    }


def _rows(table: str, stock: Stock, after: Shop, seen: Shop, meant: set[Key]) -> Iterator[ShownRow]:
    old_rows, new_rows = stock.shop().tables[table], after.tables[table]
    ids = old_rows.keys() | new_rows.keys()
    for id in sorted(ids | {id for name, id in meant if name == table}):
        old, new, checked = old_rows.get(id), new_rows.get(id), seen.tables[table].get(id)
        is_meant = (table, id) in meant
        if is_meant:
            yield _shown(old, checked).model_copy(update={"is_named": True})
        # Another start may have given the id of a row that this one added to a different row.
        is_said = is_meant and (old or new == checked)
        is_unseen = old == new and (table, id) in stock.hidden
        if id in ids and not (is_said or is_unseen):
            yield _shown(old, new)


def _shown(old: Row | None, new: Row | None) -> ShownRow:
    values = [v[:_CELL_CHARS] if isinstance(v, str) else v for v in (new or old or {}).values()]
    if not (old and new):
        return ShownRow(values=values, change="added" if new else "removed")
    changed = [place for place, column in enumerate(new) if new[column] != old[column]]
    return ShownRow(values=values, change="changed" if changed else "", changed_columns=changed)
