"""All that a lesson's `checks.py` and `model.py` may rely on. See docs/lesson-api.md."""

from lessons.lab.examiner.checks import (
    Failure,
    check,
    expect,
    expect_equal,
    explain,
    fail,
    prepare,
    summary,
)
from lessons.lab.examiner.lab import Lab
from lessons.lab.examiner.start import Program, Raised
from lessons.lab.examiner.trace import ToolUse
from lessons.lab.examiner.worlds.database import Shop
from lessons.lab.values.conversation import (
    Call,
    Conversation,
    Reply,
    Result,
    Tool,
    Turn,
    say,
    together,
)
from lessons.lab.values.crashes import Crash
from lessons.lab.values.invisible import difference

__all__ = [
    "Call",
    "Conversation",
    "Crash",
    "Failure",
    "Lab",
    "Program",
    "Raised",
    "Reply",
    "Result",
    "Shop",
    "Tool",
    "ToolUse",
    "Turn",
    "check",
    "difference",
    "expect",
    "expect_equal",
    "explain",
    "fail",
    "prepare",
    "say",
    "summary",
    "together",
]
