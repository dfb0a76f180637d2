"""A real model whose call does not fit a tool reads the error, and tries again. A lesson's rules
would take that error for the tool's answer, so they are not shown such a turn of the learner's."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from lessons.lab.examiner.model.general.arguments.facts import complaint
from lessons.lab.values.conversation import Call, Conversation, Turn
from lessons.lab.values.schemas import resolved

# The names of a reply's calls, none of which fits a tool. A program may alter the arguments.
Slip = tuple[str, ...]

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


def slip_in(calls: Sequence[Call], chat: Conversation) -> Slip | None:
    is_a_slip = calls and not any(_fits(call, chat) for call in calls)
    return tuple(call.name for call in calls) if is_a_slip else None


def without(slips: Collection[Slip], chat: Conversation) -> Conversation:
    """One that the program made sense of all the same stays."""
    turns: list[Turn] = []
    for turn in chat.turns:
        has_failed = turns and turn.results and all(map(complaint, turn.results))
        if not (has_failed and slip_in(turns[-1].calls, chat) in slips):
            turns.append(turn)
        elif turn.text:
            turns[-1] = replace(turn, results=())
        else:
            turns.pop()
    return replace(chat, turns=tuple(turns))


def _fits(call: Call, chat: Conversation) -> bool:
    tool = chat.tools.get(call.name)
    if not (tool and isinstance(call.arguments, dict)):
        return False
    if not {*tool.required} <= call.arguments.keys() <= tool.parameters.keys():
        return False
    for name, value in call.arguments.items():
        schema, may_be_null = resolved(tool.parameters[name], tool.schema)
        types = _TYPES.get(str(schema.get("type")))
        if types and type(value) not in types and not (value is None and may_be_null):
            return False
    return True
