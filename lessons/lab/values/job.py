"""What an examiner is asked to do, and what it answers."""

from pydantic import AwareDatetime, BaseModel

from lessons.lab.values.faults import Fault
from lessons.lab.values.replies import GivenReply
from lessons.lab.values.report import Report
from lessons.lab.values.timeline import Recording


class Job(BaseModel):
    # The lesson's.
    files: dict[str, str]
    # The Python files among them that compile, as marshalled code in base64.
    compiled: dict[str, str] = {}
    program: dict[str, str]
    # What the learner was handed, which earns them no remark.
    starter: dict[str, str] = {}
    seed: int
    timezone: str
    model_calls: int
    # Files that the program writes and the report should carry.
    keeps: list[str] = []
    # Stands in for the present, to show that no verdict depends on it.
    now: AwareDatetime | None = None
    # For a live run: the worker answers the model calls, within this time.
    live_seconds: int | None = None
    # An ungraded job only runs the program.
    graded: bool = True
    # The lesson's @prepare functions set its first start up.
    prepared: bool = True
    arguments: list[str] = []
    # How the model misbehaves in the first start.
    faults: list[Fault] = []
    # Of the first start's lines.
    recording: Recording | None = None
    # In place of the practice model's, in the first start.
    replies: list[GivenReply] = []
    # Only the verdict and its message are wanted, so no requirement follows one that fails.
    to_first_failure: bool = False
    simulated_clock: bool = False
    context_window: int | None = None


class Outcome(BaseModel):
    report: Report
    # It did not pass, and the machine may be why.
    is_in_doubt: bool
