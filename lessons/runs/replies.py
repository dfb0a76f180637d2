"""The replies that a run had, as a repeat of it must be given them."""

from itertools import pairwise

from pydantic import JsonValue

from lessons.lab.values.conversation import Metered, Reply
from lessons.lab.values.replies import (
    GIVEN_REPLIES,
    HALT,
    GivenReply,
    RealReply,
    WrittenCall,
    WrittenReply,
)
from lessons.lab.values.report import ReplyStep, RequestStep, Step, ToolCallStep
from lessons.runs.models import Run


def replies_of(run: Run) -> list[JsonValue]:
    """Its own, or a live run's real ones. The practice model gives the rest again by itself."""
    if run.kind != Run.Kind.LIVE or not run.report:
        return [each for each in run.replies if each != HALT]
    real = run.report.real_replies or _real_in(run.report.trace)
    return as_stored(list(real))


def as_stored(replies: list[GivenReply]) -> list[JsonValue]:
    stored: list[JsonValue] = GIVEN_REPLIES.dump_python(replies, mode="json")
    return stored


def replies_in(trace: list[Step]) -> list[WrittenReply]:
    """Each as the trace shows it, which is with any very long text cut."""
    replies = []
    for step in trace:
        if isinstance(step, ReplyStep):
            replies.append(WrittenReply(text=step.text))
        elif isinstance(step, ToolCallStep):
            replies[-1].calls.append(WrittenCall(name=step.name, arguments=step.arguments))
    return replies


def _real_in(trace: list[Step]) -> list[RealReply]:
    """An earlier release kept a live run's replies only in its trace."""
    figures = [
        Metered(request.model, request.tokens, reply.tokens, 0)
        for request, reply in pairwise(trace)
        if isinstance(request, RequestStep) and isinstance(reply, ReplyStep)
    ]
    return [
        RealReply(real=Reply(said.text, said.as_reply().calls, metered=metered))
        for said, metered in zip(replies_in(trace), figures, strict=True)
    ]
