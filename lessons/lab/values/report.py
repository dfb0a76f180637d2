"""What a run comes to."""

import json
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, computed_field

from lessons.lab.values.changes import ChangeStep
from lessons.lab.values.events import EventStep
from lessons.lab.values.faults import FaultKind
from lessons.lab.values.pictures import Picture
from lessons.lab.values.program import Place
from lessons.lab.values.recordings import Recordings
from lessons.lab.values.replies import RealReply, SeenRequest
from lessons.lab.values.text import Text
from lessons.lab.values.timeline import Line, Timeline
from lessons.lab.values.upgrades import VERSION, upgraded
from lessons.lab.values.views import DatabaseView, Table, View
from lessons.lab.values.world import SHOP

# The fields of a report that follow from its others, and so are neither sent nor stored.
COMPUTED = {"shop", "lines"}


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
    # Only for a request that is no model call. Those are numbered apart, and have no reply step.
    summary: Text = ""
    # One that was asked for, and kept the request from being answered.
    fault: FaultKind | None = None
    wire: Text = ""
    # When it was sent, in seconds on the simulated clock.
    at: float | None = None


class ReplyStep(BaseModel):
    kind: Literal["reply"] = "reply"
    text: Text
    tokens: int
    thinking: Text = ""
    reasons: list[Text] = []
    written_by: Literal["learner", "real_model"] | None = None
    # One that was asked for, and broke or changed the reply.
    fault: FaultKind | None = None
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


Step = Annotated[
    RequestStep | ReplyStep | ToolCallStep | ToolResultStep | ChangeStep | EventStep,
    Field(discriminator="kind"),
]


class Remark(BaseModel):
    """Worth knowing, and of no weight in the verdict."""

    message: Text
    file: Text | None = None
    line: int | None = None

    @property
    def place(self) -> Place | None:
        return Place(self.file, self.line or 1) if self.file else None


class Scenario(BaseModel):
    """One conversation that a requirement played."""

    title: Text
    passed: bool
    message: Text = ""
    hint: Text = ""
    # Only of one that failed.
    trace: list[Step] = []


class Score(BaseModel):
    requirement: Text
    # None: it was not reached.
    passed: bool | None = None
    # Of a failure outside any conversation.
    message: Text = ""
    hint: Text = ""
    conversations: list[Scenario] = []

    @property
    def passes(self) -> int:
        return sum(each.passed for each in self.conversations)


class Report(BaseModel):
    version: int = VERSION
    verdict: Verdict
    message: Text = ""
    hint: Text = ""
    # Where to look: a line of one file, and a step of the trace, both counted from 1.
    file: Text | None = None
    line: int | None = None
    step: int | None = None
    output: Text = ""
    checks: list[CheckResult] = []
    remarks: list[Remark] = []
    trace: list[Step] = []
    world: list[View] = []
    files: dict[str, Text] = {}
    pictures: list[Picture] = []
    scorecard: list[Score] = []
    recordings: Recordings | None = None
    timeline: Timeline | None = Field(None, exclude_if=lambda timeline: timeline is None)
    # Of a live run, so that it can be repeated without the model.
    real_replies: list[RealReply] = []
    # The request whose reply the learner is to write.
    halted_at: SeenRequest | None = None
    duration_ms: float = 0

    @computed_field(exclude_if=lambda lines: lines is None)  # type: ignore[prop-decorator]
    @property
    def lines(self) -> list[Line] | None:
        return self.timeline.lines() if self.timeline else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def shop(self) -> list[Table]:
        return next((view.tables for view in self.databases if view.name == SHOP), [])

    @property
    def databases(self) -> list[DatabaseView]:
        return [view for view in self.world if isinstance(view, DatabaseView)]

    @property
    def requirements_met(self) -> int:
        return sum(bool(score.passed) for score in self.scorecard)

    @property
    def plain_checks(self) -> list[CheckResult]:
        """The requirements come last among the checks, and have the scorecard."""
        return self.checks[: len(self.checks) - len(self.scorecard)]

    @property
    def has_replies(self) -> bool:
        return any(isinstance(step, ReplyStep) for step in self.trace)

    @property
    def place(self) -> Place | None:
        return Place(self.file, self.line) if self.file and self.line else None

    def to_stored(self) -> str:
        return self.model_dump_json(exclude=COMPUTED)

    @classmethod
    def from_stored(cls, text: str) -> "Report":
        """Reads what any release stored. Raises ValueError if it is damaged."""
        return cls.model_validate(upgraded(json.loads(text)))

    @classmethod
    def unavailable(cls, reason: str) -> "Report":
        return cls(
            verdict=Verdict.UNAVAILABLE,
            message=f"This run could not be graded, through no fault of your program. {reason}",
        )
