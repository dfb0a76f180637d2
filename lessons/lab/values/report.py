"""What a run comes to."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, JsonValue


def _without_nul(text: str) -> str:
    return text.replace("\0", "\N{SYMBOL FOR NULL}")


# PostgreSQL cannot store a NUL.
Text = Annotated[str, AfterValidator(_without_nul)]


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    STOPPED = "stopped"
    UNAVAILABLE = "unavailable"


class CheckResult(BaseModel):
    name: Text
    passed: bool | None = None
    message: Text = ""
    hint: Text = ""


class Said(BaseModel):
    role: Text
    text: Text


class RequestStep(BaseModel):
    kind: Literal["request"] = "request"
    number: int
    model: Text = ""
    new: list[Said] = []
    tools: list[Text] = []
    tokens: int = 0
    refused: Text = ""
    wire: Text = ""


class ReplyStep(BaseModel):
    kind: Literal["reply"] = "reply"
    text: Text
    tokens: int
    wire: Text = ""


class ToolCallStep(BaseModel):
    kind: Literal["tool_call"] = "tool_call"
    name: Text
    arguments: JsonValue


class ToolResultStep(BaseModel):
    kind: Literal["tool_result"] = "tool_result"
    name: Text
    result: Text
    is_error: bool = False


Row = dict[Text, Text | int | float | None]


class RowChange(BaseModel):
    table: Text
    before: Row | None
    after: Row | None


class ShopChangeStep(BaseModel):
    kind: Literal["shop_change"] = "shop_change"
    rows: list[RowChange]
    left_out: int = 0


Step = Annotated[
    RequestStep | ReplyStep | ToolCallStep | ToolResultStep | ShopChangeStep,
    Field(discriminator="kind"),
]


class ShownRow(BaseModel):
    values: list[Text | int | float | None]
    change: Literal["", "added", "changed", "removed"] = ""
    changed_columns: list[int] = []
    # It is, or refers to, a hidden row that the report names, and is as the check left it.
    is_named: bool = False


class Table(BaseModel):
    name: Text
    columns: list[Text]
    rows: list[ShownRow]
    left_out: int = 0


class Remark(BaseModel):
    """Worth knowing, and of no weight in the verdict."""

    message: Text
    file: Text | None = None
    line: int | None = None


class Report(BaseModel):
    verdict: Verdict
    message: Text = ""
    hint: Text = ""
    # Where to look: a line of the program, and a step of the trace, both counted from 1.
    line: int | None = None
    step: int | None = None
    output: Text = ""
    checks: list[CheckResult] = []
    remarks: list[Remark] = []
    trace: list[Step] = []
    shop: list[Table] = []
    files: dict[str, Text] = {}
    duration_ms: float = 0

    @property
    def names_a_hidden_row(self) -> bool:
        return any(row.is_named for table in self.shop for row in table.rows)

    @classmethod
    def unavailable(cls, reason: str) -> "Report":
        return cls(
            verdict=Verdict.UNAVAILABLE,
            message=f"This run could not be graded, through no fault of your program. {reason}",
        )
