"""All that a lesson's checks, model and services may rely on. See docs/lesson-api.md."""

from lessons.lab.examiner.checks import (
    check,
    expect,
    expect_equal,
    explain,
    fail,
    picture,
    prepare,
    requirement,
    summary,
)
from lessons.lab.examiner.failures import Failure, Raised
from lessons.lab.examiner.lab import Lab
from lessons.lab.examiner.model.general import general_model, is_beyond
from lessons.lab.examiner.model.openai.vectors import similarity
from lessons.lab.examiner.scorecard import Talk
from lessons.lab.examiner.start import Start as Program
from lessons.lab.examiner.trace import Attempt, ToolUse
from lessons.lab.examiner.worlds.mcp import ToolError, mcp_method, serve_mcp
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.service import Request, Response, RunTests
from lessons.lab.examiner.worlds.world import World
from lessons.lab.values.conversation import (
    Call,
    Conversation,
    Refusal,
    Reply,
    Result,
    Tool,
    Turn,
    count_tokens,
    say,
    together,
)
from lessons.lab.values.crashes import Crash
from lessons.lab.values.faults import Fault, Kill
from lessons.lab.values.invisible import difference
from lessons.lab.values.pictures import Passage, Ranking, Span, Waterfall, Window
from lessons.lab.values.program import Place

Shop = Database

__all__ = [
    "Attempt",
    "Call",
    "Conversation",
    "Crash",
    "Database",
    "Failure",
    "Fault",
    "Kill",
    "Lab",
    "Passage",
    "Place",
    "Program",
    "Raised",
    "Ranking",
    "Refusal",
    "Reply",
    "Request",
    "Response",
    "Result",
    "RunTests",
    "Shop",
    "Span",
    "Talk",
    "Tool",
    "ToolError",
    "ToolUse",
    "Turn",
    "Waterfall",
    "Window",
    "World",
    "check",
    "count_tokens",
    "difference",
    "expect",
    "expect_equal",
    "explain",
    "fail",
    "general_model",
    "is_beyond",
    "mcp_method",
    "picture",
    "prepare",
    "requirement",
    "say",
    "serve_mcp",
    "similarity",
    "summary",
    "together",
]
