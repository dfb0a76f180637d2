"""Typed output, and calls that a request insists on. Here a lacking value must be made up."""

import textwrap
from dataclasses import replace
from typing import Any

from lessons.lab.examiner.model.general.arguments.facts import (
    complaint,
    facts_in,
    rows_in,
    rows_meant,
)
from lessons.lab.examiner.model.general.arguments.filling import Filling, fill
from lessons.lab.examiner.model.general.arguments.offers import Passage, Sources, Value
from lessons.lab.examiner.model.general.arguments.parameters import Parameter, Parameters
from lessons.lab.examiner.model.general.calls import correcting
from lessons.lab.examiner.model.general.english.words import Words, stem, stems
from lessons.lab.examiner.model.general.history import READ_CHARS, History, output_tools
from lessons.lab.values.conversation import Call, Conversation, Reply, parse_text, say
from lessons.lab.values.schemas import Schema, example, resolved

_PLACEHOLDER = "(placeholder)"
# A field with such a name takes the answer in words, unless it has a value this sure.
_PROSE = set(stems("answer response reply advice explanation reasoning output result"))
_PROSE_OF_RESULTS = set(stems("summary message text"))
_SURE = 2
_SUMMARY_CHARS = 120
_VAGUE = ("other", "unknown", "general", "neutral", "none", "unclear")


def obey(chat: Conversation, reply: Reply) -> Reply:
    """The reply, changed if need be into the form that the request insists on."""
    if reply.is_refusal or reply.cut_short:
        return reply
    if chat.tool_choice == "none" and reply.calls:
        return say(reply.text or "I would need a tool for that, and may not use one.")
    forced = chat.tools.get(chat.tool_choice)
    if forced and not any(call.name == forced.name for call in reply.calls):
        return _forced_call(chat, forced.name, reply.text)
    is_data = isinstance(parse_text(reply.text), dict | list)
    if reply.calls or (is_data and not output_tools(chat)):
        return reply
    if chat.answer_schema is not None or output_tools(chat):
        answer = typed_answer(chat, reply.text)
        return replace(answer, reasons=(*reply.reasons, *answer.reasons))
    if chat.tool_choice == "any" and chat.tools:
        return _forced_call(chat, next(iter(chat.tools)), reply.text)
    return reply


def _forced_call(chat: Conversation, name: str, prose: str) -> Reply:
    value, reply = _filled(chat.tools[name].schema, History(chat), prose)
    reasons = (f"`tool_choice` insists on a call, so `{name}` is called.", *reply.reasons)
    return replace(reply, calls=(Call(name, value),), reasons=reasons)


def typed_answer(chat: Conversation, prose: str) -> Reply:
    """Of several types, the one that needs the fewest placeholders."""
    history = History(chat)
    schemas = {name: tool.schema for name, tool in output_tools(chat).items()}
    schemas = schemas or {"": chat.answer_schema or {}}
    filled = {name: _filled(schema, history, prose) for name, schema in schemas.items()}
    name = min(
        filled, key=lambda name: (len(filled[name][1].remarks), -len(filled[name][1].reasons))
    )
    value, reply = filled[name]
    for feedback in history.feedback:
        if isinstance(value, dict) and (better := correcting.corrected(value, feedback, True)):
            value, reply = better[0], replace(reply, reasons=(*reply.reasons, better[1]))
    sent = Reply(calls=(Call(name, value),)) if name else chat.as_answer(value)
    return replace(reply, text=sent.text, calls=sent.calls)


def _filled(schema: Schema, history: History, prose: str) -> tuple[Any, Reply]:
    """The value, and a reply that has only the reasons for it."""
    parameters = Parameters(schema)
    if not parameters.all:
        is_object = resolved(schema, schema)[0].get("type", "object") == "object"
        takes_any = is_object and "properties" not in schema
        return {"answer": prose} if takes_any else example(schema, prose, schema), Reply()
    subject = Words(each for one in parameters.all for each in one.named.stems)
    filling = fill(parameters, subject, _sources(history), eager=True)
    values, remarks = {}, []
    for each in parameters.all:
        found = filling.values.get(each)
        if (
            value := _from_the_answer(each, found, len(parameters.all) == 1, history, prose)
            or found
        ):
            values[each] = value
        elif each.is_required:
            values[each] = Value(_placeholder(each), "a placeholder, since nothing said suits it")
            remarks.append(
                f"`{each.name}` is a placeholder. The practice model knows only what it is told, "
                "and was told nothing that suits it."
            )
        elif each.is_nullable:
            values[each] = Value(None, "nothing was said of it")
    whole = Filling(values)
    return whole.arguments, Reply(reasons=tuple(whole.reasons), remarks=tuple(remarks))


def _sources(history: History) -> Sources:
    passages, facts = [Passage(history.message, "the message")], []
    for result in history.results:
        name, origin = result.call.name, f"the result of `{result.call.name}`"
        if complaint(result):
            continue
        rows = rows_meant(rows_in(result.value) or [], history.message)
        facts += facts_in(result.value, name, origin, 6)
        facts += facts_in(rows[0], name, origin, 5) if rows else []
        facts += facts_in(result.call.arguments, name, f"the call of `{name}`", 5)[1:]
        if isinstance(result.value, str):
            passages.append(Passage(result.value[:READ_CHARS], origin))
    return Sources([*passages, *history.passages], [*facts, *history.facts], history.today)


def _from_the_answer(
    parameter: Parameter, found: Value | None, is_alone: bool, history: History, prose: str
) -> Value | None:
    # Pydantic AI wraps a type that is no object in one field, `response`.
    last = history.results[-1] if history.results else None
    if parameter.path == ("response",) and last and not complaint(last):
        kinds = {"array": (list,), "boolean": (bool,), "integer": (int,), "number": (int, float)}
        if type(last.value) in kinds.get(parameter.type, ()):
            return Value(last.value, f"the result of `{last.call.name}`", 1)
    named = parameter.named.stems.keys()
    if stem("summary") in named and parameter.takes_any_words and not history.results:
        opening = textwrap.shorten(history.message, _SUMMARY_CHARS, placeholder="…")
        return Value(example(parameter.schema, opening, parameter.root), "the message's own start")
    is_prose = _PROSE & named or (history.results and _PROSE_OF_RESULTS & named) or is_alone
    is_told = found and found.score > _SURE
    if not (parameter.takes_any_words and is_prose) or is_told:
        return None
    return Value(example(parameter.schema, prose, parameter.root), "the answer in words", 1)


def _placeholder(parameter: Parameter) -> Any:
    if parameter.type == "array" and not parameter.schema.get("minItems"):
        return []
    if vague := [each for each in parameter.options if str(each).lower() in _VAGUE]:
        return vague[0]
    return example(parameter.schema, _PLACEHOLDER, parameter.root)
