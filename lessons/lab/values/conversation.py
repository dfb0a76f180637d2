"""One neutral form for a request and its reply, whichever protocol carried them."""

import ast
import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from pydantic import TypeAdapter

from lessons.lab.values.faults import Provider
from lessons.lab.values.schemas import example, schema_in

CHARS_PER_TOKEN = 4
_PARSED_CHARS = 100_000
_OUTPUT_TOOL = "final_result"  # Pydantic AI's name for the tool that carries a typed answer.
_NOT_GIVEN = "not given"


def count_tokens(text: str) -> int:
    """An estimate: the practice model has no tokenizer."""
    return -(-len(text) // CHARS_PER_TOKEN)


def parse_text(text: object) -> Any:
    """The data in a text that is JSON or Python's `str()` of data. Anything else, unchanged."""
    if not isinstance(text, str) or len(text) > _PARSED_CHARS:
        return text
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                value = parse(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return parse_text(value)
    return text


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]
    is_strict: bool = False

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        declared = self.schema.get("properties")
        if not isinstance(declared, dict):
            return {}
        return {name: spec if isinstance(spec, dict) else {} for name, spec in declared.items()}

    @property
    def required(self) -> list[str]:
        names = self.schema.get("required")
        return [name for name in self.parameters if isinstance(names, list) and name in names]

    def fit(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments under the names and types that this tool's schema asks for."""
        parameters = self.parameters
        unclaimed = [n for n in dict.fromkeys([*self.required, *parameters]) if n not in arguments]
        fitted = {}
        for name, value in arguments.items():
            if name not in parameters and not unclaimed:
                continue
            key = name if name in parameters else unclaimed.pop(0)
            as_text = parameters[key].get("type") == "string" and isinstance(value, int | float)
            fitted[key] = str(value) if as_text else value
        for name in self.required:
            fitted.setdefault(name, example(parameters[name], _NOT_GIVEN, self.schema))
        return fitted


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Any
    id: str = ""


@dataclass(frozen=True)
class Result:
    call: Call
    text: str
    is_error: bool = False

    @cached_property
    def value(self) -> Any:
        return parse_text(self.text)

    def get(self, key: str, default: Any = None) -> Any:
        return self.value.get(key, default) if isinstance(self.value, dict) else default


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    results: tuple[Result, ...] = ()


@dataclass(frozen=True)
class Metered:
    """What a real model reported of a request."""

    model: str
    input_tokens: int
    output_tokens: int
    milliseconds: int


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    cut_short: bool = False
    metered: Metered | None = None
    # The one of the request's stop sequences that ended it.
    stopped_at: str | None = None
    # The model declined. Its text, if it has any, says so.
    is_refusal: bool = False
    # Why the practice model replied so. They are for the trace, and for a thinking block.
    reasons: tuple[str, ...] = ()
    # What the learner should know of it, for the report.
    remarks: tuple[str, ...] = ()
    # The learner wrote it, so it is sent as it is.
    is_written: bool = False

    @property
    def tokens(self) -> int:
        estimate = count_tokens(self.text + _spell(self.calls))
        return (self.metered and self.metered.output_tokens) or estimate

    def tokens_read(self, chat: "Conversation") -> int:
        return (self.metered and self.metered.input_tokens) or chat.tokens


@dataclass(frozen=True)
class Conversation:
    model: str
    turns: tuple[Turn, ...]
    system: str = ""
    tools: Mapping[str, Tool] = field(default_factory=dict)
    max_tokens: int | None = None
    # "auto", "none", "any", or the name of the one tool that must be called.
    tool_choice: str = "auto"
    output_schema: Mapping[str, Any] | None = None
    is_streamed: bool = False
    is_output_strict: bool = True
    stop_sequences: tuple[str, ...] = ()
    allows_parallel_calls: bool = True
    # The start of the reply, where the program wrote it as the last turn.
    prefill: str = ""
    # The names of the request's fields that have no place above.
    other_fields: tuple[str, ...] = ()
    # Whose protocol carried it.
    provider: Provider = "anthropic"

    @property
    def question(self) -> str:
        """What the user said last."""
        return self.turns[self.question_at].text if self.turns else ""

    @property
    def results(self) -> list[Result]:
        """The tools' results since the question."""
        return [result for turn in self.turns[self.question_at :] for result in turn.results]

    def result_of(self, name: str) -> Result | None:
        return next((r for r in reversed(self.results) if r.call.name == name), None)

    def offers(self, name: str) -> bool:
        return name in self.tools and self.tool_choice != "none"

    def call(self, name: str, /, **arguments: Any) -> Reply:
        """Ask for a tool that was offered, with arguments that fit its schema."""
        if not self.offers(name):
            return say(f"I would need a tool named {name} for that, and I was not given one.")
        return Reply(calls=(Call(name, self.tools[name].fit(arguments)),))

    @cached_property
    def answer_schema(self) -> Mapping[str, Any] | None:
        """The schema of the typed answer that was asked for: by a tool, the API or the prompt."""
        if tool := self.output_tool:
            return tool.schema
        is_any_object = self.output_schema in (None, {"type": "object"})
        return (is_any_object and schema_in(self.system)) or self.output_schema

    def typed_answer(self, text: str = _NOT_GIVEN, /, **fields: Any) -> Reply:
        """Answer with those of the fields that the schema has. Others are placeholders."""
        schema = self.answer_schema
        if schema is None:
            return say(text)
        value = example(schema, text, schema)
        reasons: tuple[str, ...] = ()
        if isinstance(value, dict):
            reasons = tuple(f"`{name}` is a placeholder." for name in value if name not in fields)
            value |= {name: v for name, v in fields.items() if name in value} if value else fields
        return replace(self.as_answer(value), reasons=reasons)

    def as_answer(self, value: Any) -> Reply:
        """Typed output, sent in the way that was asked for."""
        tool = self.output_tool
        return Reply(calls=(Call(tool.name, value),)) if tool else say(json.dumps(value))

    @property
    def output_tool(self) -> Tool | None:
        return next((t for t in self.tools.values() if t.name.startswith(_OUTPUT_TOOL)), None)

    @cached_property
    def tokens(self) -> int:
        return sum(count_tokens(part) + 3 for part in self.parts)

    @property
    def parts(self) -> list[str]:
        """All the text that a model would read, in that order."""
        tools = [f"{t.name}{t.description}{json.dumps(t.schema)}" for t in self.tools.values()]
        turns = [
            turn.text + _spell(turn.calls) + "".join(result.text for result in turn.results)
            for turn in self.turns
        ]
        return [part for part in [*tools, self.system, *turns] if part]

    @cached_property
    def question_at(self) -> int:
        asked = [i for i, turn in enumerate(self.turns) if turn.role == "user" and not turn.results]
        return asked[-1] if asked else 0


class Refusal(Exception):
    """A model's no to a request. `message` goes on the wire. `advice` says it to a beginner."""

    def __init__(self, message: str, advice: str = "", status: int = 400, code: str = "") -> None:
        super().__init__(message)
        self.message = message[:1000]
        self.advice = advice
        self.status = status
        # The provider's own name for it, where an SDK acts on that.
        self.code = code


LessonModel = Callable[[Conversation], Reply]


def say(text: str) -> Reply:
    return Reply(text=text)


def together(*replies: Reply) -> Reply:
    """One reply that makes all of these replies' calls in parallel."""
    text = " ".join(reply.text for reply in replies if reply.text)
    calls = tuple(call for reply in replies for call in reply.calls)
    reasons = tuple(why for reply in replies for why in reply.reasons)
    remarks = tuple(remark for reply in replies for remark in reply.remarks)
    return Reply(text, calls, reasons=reasons, remarks=remarks)


def within_budget(reply: Reply, max_tokens: int | None) -> Reply:
    if max_tokens is None or reply.tokens <= max_tokens:
        return reply
    return replace(reply, text=reply.text[: max_tokens * CHARS_PER_TOKEN], calls=(), cut_short=True)


def until_stop(reply: Reply, sequences: tuple[str, ...]) -> Reply:
    found = [(reply.text.index(each), each) for each in sequences if each and each in reply.text]
    if not found:
        return reply
    end, sequence = min(found)
    return replace(reply, text=reply.text[:end], calls=(), cut_short=False, stopped_at=sequence)


def _spell(calls: tuple[Call, ...]) -> str:
    return "".join(call.name + json.dumps(call.arguments) for call in calls)


# For a live run, in which both cross between the examiner and the worker.
CONVERSATION_JSON = TypeAdapter(Conversation)
REPLY_JSON = TypeAdapter(Reply)
