"""All that a lesson's `checks.py` and `model.py` may rely on. See docs/lesson-api.md."""

from lessons.lab.checks import Failure, check, expect, expect_equal, explain, fail, prepare, summary
from lessons.lab.invisible import difference
from lessons.lab.lab import Lab
from lessons.lab.model.conversation import (
    Call,
    Conversation,
    Reply,
    Result,
    Tool,
    Turn,
    say,
    together,
)
from lessons.lab.program import Program, Raised
from lessons.lab.shop import Shop
from lessons.lab.trace import ToolUse
from lessons.sandbox.crashes import Crash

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
