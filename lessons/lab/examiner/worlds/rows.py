"""A database's committed rows at one moment. It holds only those that differ from the first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.part import LISTED
from lessons.lab.examiner.worlds.sqlite import Key, Values, in_order
from lessons.lab.values.changes import DatabaseChangeStep, Row, RowChange
from lessons.lab.values.world import SHOP

_VALUE_CHARS = 200
_INFINITE = (math.inf, -math.inf)  # SQLite has no NaN.


class Rows(Mapping[Key, Row]):
    """One table's."""

    def __init__(
        self,
        columns: list[str],
        initial: Mapping[Key, Values],
        changed: Mapping[Key, Values | None] | None = None,
    ) -> None:
        self.columns = columns
        self.initial = initial
        # None for a row that is gone.
        self.changed = changed or {}

    def __getitem__(self, key: Key) -> Row:
        if (values := self._values(key)) is None:
            raise KeyError(key)
        return as_row(self.columns, values)

    def __contains__(self, key: Any) -> bool:
        return self._values(key) is not None

    def __iter__(self) -> Iterator[Key]:
        keys = self.initial.keys() | self.changed.keys() if self.changed else self.initial
        return (key for key in sorted(keys, key=in_order) if key in self)

    def __len__(self) -> int:
        added = sum((v is not None) - (key in self.initial) for key, v in self.changed.items())
        return len(self.initial) + added

    def keys_changed_since(self, earlier: "Rows") -> list[Key]:
        keys = self.changed.keys() | earlier.changed.keys()
        if self.initial is not earlier.initial:  # A row was hidden between the two.
            keys |= self.initial.keys() | earlier.initial.keys()
        return sorted((k for k in keys if self._values(k) != earlier._values(k)), key=in_order)

    def _values(self, key: Key) -> Values | None:
        return self.changed[key] if key in self.changed else self.initial.get(key)


@dataclass(frozen=True)
class Database:
    name: str = SHOP
    tables: Mapping[str, Rows] = field(default_factory=dict)

    def rows(self, table: str, **match: object) -> list[Row]:
        return [row for row in self.tables[table].values() if match.items() <= row.items()]

    def row(self, table: str, id: Key) -> Row:
        if id not in self.tables[table]:
            raise Failure(
                f"Row {id} of {table} is no longer in {self.name}.",
                "Look for a statement that deletes rows or changes an id.",
            )
        return self.tables[table][id]

    def changes_since(self, earlier: "Database") -> list[RowChange]:
        return [
            RowChange(table=table, before=earlier.tables[table].get(key), after=rows.get(key))
            for table, rows, key in self._changed_since(earlier)
        ]

    def steps_since(self, earlier: "Database", budget: TextBudget) -> Iterator[DatabaseChangeStep]:
        def clipped(row: Row | None) -> Row | None:
            return row and {
                name: budget.clip(value, _VALUE_CHARS) if isinstance(value, str) else value
                for name, value in row.items()
            }

        if changed := self._changed_since(earlier):
            listed = [
                RowChange(
                    table=table,
                    before=clipped(earlier.tables[table].get(key)),
                    after=clipped(rows.get(key)),
                )
                for table, rows, key in changed[:LISTED]
            ]
            yield DatabaseChangeStep(
                kind="shop_change" if self.name == SHOP else "database_change",
                database=self.name,
                rows=listed,
                left_out=len(changed) - len(listed),
            )

    def _changed_since(self, earlier: "Database") -> list[tuple[str, Rows, Key]]:
        return [
            (table, rows, key)
            for table, rows in (self.tables.items() if self is not earlier else ())
            for key in rows.keys_changed_since(earlier.tables[table])
        ]


def as_row(columns: list[str], values: Values) -> Row:
    """What JSON cannot hold becomes text."""
    return {
        column: repr(value) if isinstance(value, bytes) or value in _INFINITE else value
        for column, value in zip(columns, values, strict=True)
    }
