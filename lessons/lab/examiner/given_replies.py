"""Puts the replies that a run was given in the practice model's place."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.model import slips
from lessons.lab.examiner.model.general import general_model, obey
from lessons.lab.values.conversation import Conversation, LessonModel, Reply, say
from lessons.lab.values.replies import HALT, GivenReply, RealReply, SeenRequest, WrittenReply
from lessons.lab.values.report import Report, Verdict

_HALTED = "The program was halted at a request, so that you can write the reply."
_NO_RULE = "The lesson's own rules have no answer to this conversation, so the general ones reply."
_TRIES_AGAIN = "The last call fitted no tool and failed, so the model starts that step again."
_LOST = "I cannot make sense of this conversation, so I will stop here."
# What rules raise on a call or a result of a shape that they were not written for.
_SURPRISES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(RuntimeError, StopIteration, TypeError, ValueError),
)


class GivenReplies:
    """Only replies are counted. A request that is refused uses none of them."""

    def __init__(self, given: Sequence[GivenReply]) -> None:
        self._given = given
        self._count = 0
        self._slips: set[slips.Slip] = set()
        self._halted_at: Conversation | None = None

    def in_place_of(self, model: LessonModel) -> LessonModel:
        return partial(self._reply, model) if self._given else model

    @property
    def halted(self) -> Report | None:
        """It holds nothing that a model would not see."""
        if self._halted_at is None:
            return None
        request = SeenRequest.of(self._halted_at)
        return Report(verdict=Verdict.STOPPED, message=_HALTED, halted_at=request)

    @property
    def remarks(self) -> list[str]:
        later = enumerate(self._given[self._count :], self._count + 1)
        unused = [number for number, each in later if isinstance(each, WrittenReply)]
        if not unused:
            return []
        which = f"Reply {unused[0]} was" if len(unused) == 1 else f"From {unused[0]} on, yours were"
        got = f"{self._count} {'reply' if self._count == 1 else 'replies'}"
        return [f"{which} not used: the program got {got}, and asked for no more."]

    def _reply(self, model: LessonModel, chat: Conversation) -> Reply:
        given = self._given[self._count] if self._count < len(self._given) else None
        if given == HALT:
            self._halted_at = chat
            raise Failure(_HALTED, verdict=Verdict.STOPPED)
        if isinstance(given, WrittenReply | RealReply):
            reply = given.as_reply()
            if slip := slips.slip_in(reply.calls, chat):
                self._slips.add(slip)
        elif any(self._given[: self._count]):
            reply = self._carry_on(model, chat)
        else:
            reply = model(chat)
        self._count += 1
        return reply

    def _carry_on(self, model: LessonModel, chat: Conversation) -> Reply:
        tidied = slips.without(self._slips, chat)
        if tidied != chat:
            reply = _by_any_rules(model, tidied)
            # A lesson's model may make that very slip on purpose, and then has rules for it.
            if slips.slip_in(reply.calls, chat) not in self._slips:
                is_at_once = tidied.turns[-1:] != chat.turns[-1:]
                return replace(reply, reasons=(_TRIES_AGAIN,) * is_at_once + reply.reasons)
        return _by_any_rules(model, chat)


def _by_any_rules(model: LessonModel, chat: Conversation) -> Reply:
    """A lesson's rules expect their own earlier replies, and need not be ready for any other."""
    for rules, reasons in ((model, ()), (general_model, (_NO_RULE,))):
        try:
            reply = obey(chat, rules(chat))
        except _SURPRISES:
            continue
        return replace(reply, reasons=(*reasons, *reply.reasons))
    return replace(say(_LOST), reasons=("No rule of the practice model fits this conversation.",))
