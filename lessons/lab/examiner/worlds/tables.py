"""A database as a learner is shown it after a run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import islice

from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.rows import Database, Rows
from lessons.lab.examiner.worlds.sqlite import Key, in_order
from lessons.lab.values.changes import Row
from lessons.lab.values.views import ShownRow, Table

_ROWS = 100
# Documents are shown whole, until the database has had its share. Then each value gets the least.
_LEAST_CHARS, _MOST_CHARS, _ALL_CHARS = 300, 4000, 64_000
# A shorter text could be in a message by chance.
_TELLING_CHARS = 6
_NUMBER = re.compile(r"(?i)(?:([a-z]+) )?(?<![\w.-])(\d{1,18})(?![\w-]|\.\d)")

Address = tuple[str, Key]
# Each number in a message, with the word before it.
Numbers = Set[tuple[str, int]]


def tables(
    before: Database,
    hidden: Set[Address],
    after: Database,
    said: str = "",
    tried: Sequence[Database] = (),
) -> list[Table]:
    """Rows that the checks hid stay hidden, unless they changed or `said` names them. A named one
    is shown as the checks last saw it change, in the databases that they `tried`."""
    numbers = {(word.lower(), int(number)) for word, number in _NUMBER.findall(said)}
    hidden_ones = _named(before, hidden, said, numbers)
    named = hidden_ones | _added_later(after, tried, numbers)
    at_first = _about(named, before)
    seen = next((each for each in tried if _about(named, each) != at_first), before)
    meant = _about(named, seen).keys() | hidden_ones
    shown = [
        _table(
            name, rows, after.tables[name], seen.tables[name], _in(name, hidden), _in(name, meant)
        )
        for name, rows in before.tables.items()
    ]
    budget = TextBudget(_ALL_CHARS, _LEAST_CHARS)
    for row in (row for table in shown for row in table.rows):
        row.values = [budget.clip(v, _MOST_CHARS) if isinstance(v, str) else v for v in row.values]
    return shown


def _in(table: str, addresses: Set[Address]) -> set[Key]:
    return {key for name, key in addresses if name == table}


def _noun(table: str) -> str:
    return table.removesuffix("s")


def _named(before: Database, hidden: Set[Address], said: str, numbers: Numbers) -> set[Address]:
    """By its id, or by a text that no other row of its table has."""
    named = set()
    for table in {table for table, _ in hidden} if said else ():
        rows, noun = before.tables[table], _noun(table).lower()
        # A low number is as likely to be a count, unless it follows the word for a row.
        ids = {
            number
            for word, number in numbers
            if word == noun or (number > len(rows) and word != "line")
        }
        times = Counter(value for values in rows.initial.values() for value in values)
        for id in _in(table, hidden) & rows.initial.keys():
            own = (v for v in rows.initial[id] if isinstance(v, str) and times[v] == 1)
            if id in ids or any(len(text) >= _TELLING_CHARS and text in said for text in own):
                named.add((table, id))
    return named


def _added_later(after: Database, tried: Sequence[Database], numbers: Numbers) -> set[Address]:
    """Rows that are named as in "order 12", and that only a check's own start or write added."""
    nouns = {_noun(table).lower(): table for table in after.tables}
    return {
        (table, id)
        for word, id in numbers
        if (table := nouns.get(word))
        and id not in after.tables[table].initial
        and id not in after.tables[table]
        and any(id in each.tables[table] for each in tried)
    }


def _about(named: set[Address], database: Database) -> dict[Address, Row]:
    """Those rows, and rows that refer to them, as a refund's `order_id` does to `orders`."""
    references = [(f"{_noun(table)}_id", id) for table, id in named]
    found = {}
    for table, rows in database.tables.items():
        its = [(column, to) for column, to in references if column in rows.columns]
        for id in rows if its else filter(rows.__contains__, _in(table, named)):
            row = rows[id]
            if (table, id) in named or any(row[column] == to for column, to in its):
                found[table, id] = row
    return found


def _table(
    name: str, before: Rows, after: Rows, seen: Rows, hidden: set[Key], meant: set[Key]
) -> Table:
    """Of a long one, first the rows that are meant, then those that changed."""
    changed = after.keys_changed_since(before)
    telling = dict.fromkeys([*sorted(meant, key=in_order), *changed])
    plain = [key for key in before.initial if key not in telling and key not in hidden]
    kept = sorted(islice([*telling, *plain], _ROWS), key=in_order)
    rows = [row for key in kept for row in _rows(key, before, after, seen, key in meant)]
    left_out = len(telling) + len(plain) - len(kept)
    return Table(name=name, columns=before.columns, rows=rows, left_out=left_out)


def _rows(key: Key, before: Rows, after: Rows, seen: Rows, is_meant: bool) -> Iterator[ShownRow]:
    old, new, checked = before.get(key), after.get(key), seen.get(key)
    if is_meant:
        yield _shown(old, checked).model_copy(update={"is_named": True})
    # Another start may have given the id of a row that this one added to a different row.
    is_said = is_meant and (old or new == checked)
    if (old or new) and not is_said:
        yield _shown(old, new)


def _shown(old: Row | None, new: Row | None) -> ShownRow:
    values = list((new or old or {}).values())
    if not (old and new):
        return ShownRow(values=values, change="added" if new else "removed")
    changed = [place for place, column in enumerate(new) if new[column] != old[column]]
    return ShownRow(values=values, change="changed" if changed else "", changed_columns=changed)
