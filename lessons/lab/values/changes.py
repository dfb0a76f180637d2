"""The steps of a trace in which the world changed. Each can say so in words."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import BaseModel

from lessons.lab.values.differences import Line
from lessons.lab.values.text import Text

Row = dict[Text, Text | int | float | None]
Change = Literal["added", "changed", "removed"]

_SIGNS = {"same": " ", "removed": "-", "added": "+", "gap": "⋮"}


class RowChange(BaseModel):
    table: Text
    before: Row | None
    after: Row | None


class DatabaseChangeStep(BaseModel):
    part: ClassVar[str] = "database"

    kind: Literal["shop_change", "database_change"]
    database: Text
    rows: list[RowChange]
    left_out: int = 0

    @property
    def summary(self) -> str:
        tables = ", ".join(dict.fromkeys(row.table for row in self.rows))
        return f"a change to {len(self.rows) + self.left_out} row(s) of {tables} was committed"

    def lines(self) -> Iterator[str]:
        what = "shop change" if self.kind == "shop_change" else f"{self.database} change"
        yield from (f"{what}: {row.table}: {row.before} -> {row.after}" for row in self.rows)
        if self.left_out:
            yield f"{what}: and {self.left_out} more rows"


class ShownFile(BaseModel):
    name: Text
    change: Change | Literal[""] = ""
    # Of an unchanged file, its text.
    differences: list[Line] = []
    is_cut: bool = False


class FilesChangeStep(BaseModel):
    part: ClassVar[str] = "files"

    kind: Literal["files_change"] = "files_change"
    files: list[ShownFile]
    left_out: int = 0

    @property
    def summary(self) -> str:
        return "your program " + ", ".join(f"{file.change} {file.name}" for file in self.files)

    def lines(self) -> Iterator[str]:
        for file in self.files:
            yield f"file {file.change}: {file.name}"
            yield from (f"    {_SIGNS[line.kind]} {line.text}" for line in file.differences)
        if self.left_out:
            yield f"and {self.left_out} more files"


class ServiceCallStep(BaseModel):
    part: ClassVar[str] = "service"

    kind: Literal["service_call"] = "service_call"
    service: Text
    method: Text
    target: Text
    body: Text
    status: int
    answer: Text

    @property
    def summary(self) -> str:
        asked = f"{self.method} {self.target}"
        return f"your program sent {asked} to {self.service}, which answered {self.status}"

    def lines(self) -> Iterator[str]:
        asked = f"{self.method} {self.target} {self.body}".strip()
        yield f"service {self.service}: {asked} -> {self.status} {self.answer}"


ChangeStep = DatabaseChangeStep | FilesChangeStep | ServiceCallStep
