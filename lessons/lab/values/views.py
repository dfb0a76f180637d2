"""Each part of a world as a run left it. One is a tab of the result."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from lessons.lab.values.changes import Change, ServiceCallStep, ShownFile
from lessons.lab.values.text import Text
from lessons.lab.values.world import SHOP


class ShownRow(BaseModel):
    values: list[Text | int | float | None]
    change: Change | Literal[""] = ""
    changed_columns: list[int] = []
    # It is, or refers to, a hidden row that the report names, and is as the check left it.
    is_named: bool = False


class Table(BaseModel):
    name: Text
    columns: list[Text]
    rows: list[ShownRow]
    left_out: int = 0


class DatabaseView(BaseModel):
    kind: Literal["database"] = "database"
    name: Text
    tables: list[Table]

    @property
    def title(self) -> str:
        return "Database" if self.name == SHOP else self.name

    @property
    def names_a_hidden_row(self) -> bool:
        return any(row.is_named for table in self.tables for row in table.rows)


class FilesView(BaseModel):
    kind: Literal["files"] = "files"
    name: Text = "files"
    files: list[ShownFile]
    left_out: int = 0

    @property
    def title(self) -> str:
        return "Files"


class ServiceView(BaseModel):
    kind: Literal["service"] = "service"
    name: Text
    calls: list[ServiceCallStep]
    left_out: int = 0

    @property
    def title(self) -> str:
        return f"{self.name} service"


View = Annotated[DatabaseView | FilesView | ServiceView, Field(discriminator="kind")]
