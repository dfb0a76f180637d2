"""Replies in the practice model's place, met by the unmodified SDKs in the real sandbox."""

import json

import pytest

from lessons.catalog.folders import find_lesson
from lessons.lab.values.faults import Fault, FaultKind
from lessons.lab.values.replies import HALT, BadReplies, read_replies
from lessons.lab.values.report import Verdict
from lessons.lab.worker import terminal

# Each request insists on a form of reply that the written one breaks.
INSISTING = """
import json, sys, anthropic, openai
a, o, is_streamed = anthropic.Anthropic(), openai.OpenAI(), sys.argv[1] == "stream"
hello = [{"role": "user", "content": "Hello"}]
tool = {"name": "double", "parameters": {"type": "object", "properties": {}}}

asked = dict(
    model="m", max_tokens=1, messages=hello, stop_sequences=["two"],
    tools=[{"name": "double", "input_schema": {"type": "object"}}],
    tool_choice={"type": "tool", "name": "double", "disable_parallel_tool_use": True},
)
if is_streamed:
    with a.messages.stream(**asked) as stream:
        text, *calls = stream.get_final_message().content
else:
    text, *calls = a.messages.create(**asked).content
print(json.dumps([text.text, [[call.name, call.input] for call in calls]]))

asked = dict(
    model="m", messages=hello, tools=[{"type": "function", "function": tool}], tool_choice="none",
    parallel_tool_calls=False, stop="two",
)
if is_streamed:
    state = openai.lib.streaming.chat.ChatCompletionStreamState()
    for chunk in o.chat.completions.create(**asked, stream=True):
        state.handle_chunk(chunk)
    message = state.current_completion_snapshot.choices[0].message
else:
    message = o.chat.completions.create(**asked).choices[0].message
calls = [[call.function.name, json.loads(call.function.arguments)] for call in message.tool_calls]
print(json.dumps([message.content, calls]))

asked = dict(model="m", input=hello, tools=[{"type": "function", **tool}], tool_choice="none")
if is_streamed:
    response = list(o.responses.create(**asked, stream=True))[-1].response
else:
    response = o.responses.create(**asked)
calls = [[call.name, json.loads(call.arguments)] for call in response.output[1:]]
print(json.dumps([response.output_text, calls]))
"""
ECHOING = """
import openai
client, messages = openai.OpenAI(), [{"role": "user", "content": "Where is order 4?"}]
message = client.chat.completions.create(model="m", messages=messages).choices[0].message
[call] = message.tool_calls
print(call.function.arguments)
messages += [message, {"role": "tool", "tool_call_id": call.id, "content": "Not JSON."}]
client.chat.completions.create(model="m", messages=messages)
"""


def written(*entries):
    return read_replies(json.dumps(entries).encode())


def call(name, arguments):
    return {"calls": [{"name": name, "arguments": arguments}]}


def replies(report):
    return [step for step in report.trace if step.kind == "reply"]


@pytest.fixture
def play(grader):
    def run(slug, given, **options):
        lesson = find_lesson(slug)
        return grader.grade(
            lesson, lesson.solution, graded=False, prepared=True, replies=given, **options
        )

    return run


@pytest.mark.parametrize("how", ["whole", "stream"])
def test_every_protocol_carries_a_reply_exactly_as_written(run_program, how):
    calls = [["nope", {"z": 10**20, "a": [None, "é"]}], ["other", {}]]
    reply = {"text": " One two\n three ", "calls": [{"name": n, "arguments": a} for n, a in calls]}
    report = run_program(INSISTING, arguments=[how], replies=written(reply, reply, reply))
    assert report.output.splitlines() == [json.dumps([reply["text"], calls])] * 3


def test_a_schema_does_not_rewrite_prose(run_program):
    program = """
    import openai
    print(openai.OpenAI().chat.completions.create(
        model="m", messages=[{"role": "user", "content": "In JSON."}],
        response_format={"type": "json_object"},
    ).choices[0].message.content)
    """
    assert run_program(program, replies=written({"text": "No."})).output == "No.\n"


@pytest.mark.parametrize("text", ['{"order_id": ', "{1, 2}", "b'x'", '"\\ud800"', "[4]", ""])
def test_broken_arguments_go_as_they_are_and_can_come_back(run_program, text):
    report = run_program(ECHOING, replies=written(call("lookup_order", text)))
    assert (report.verdict, report.output) == (Verdict.PASSED, f"{text}\n")


def test_null_and_the_end_of_the_list_are_the_practice_models(play):
    report = play("start-return", written(None, call("start_return", {"order_id": 6})))
    assert [step.written_by for step in replies(report)] == [None, "learner", None]
    assert replies(report)[-1].text == "I asked for the return, but order 6 is still cancelled."
    assert not [step for step in report.trace if step.kind == "shop_change"]
    assert len(report.checks) == 1
    assert terminal.describe("", report, with_trace=True).count("written by the learner") == 1


@pytest.mark.parametrize(
    "reply",
    [
        call("nope", {}),
        call("lookup_order", {}),
        call("lookup_order", {"order_id": [4]}),
        call("lookup_order", {"order_id": 6}),
        call("lookup_order", '{"order_id": '),
        call("lookup_order", 4),
    ],
)
def test_the_practice_model_recovers_from_a_wrong_call(play, reply):
    report = play("tool-errors", written(reply), arguments=["Where is order 4?"])
    assert report.output.splitlines()[-1] == "Answer: Order 4 is shipped."


def test_a_slip_that_the_lessons_model_makes_itself_is_not_made_twice(play):
    report = play("tool-errors", written(call("track_parcel", {"order_id": 4})))
    assert report.output == play("tool-errors", []).output


def test_a_frameworks_complaint_is_not_taken_for_the_tools_answer(play):
    report = play("lookup-data", written(call("find_booking", {"town": "Madrid"})))
    assert "Hotel Olmo" in replies(report)[-1].text
    assert "starts that step again" in replies(report)[1].reasons[0]


def test_rules_that_cannot_read_the_conversation_give_way_to_the_general_ones(examine):
    model = "def reply(chat):\n    return say(chat.results[0].call.arguments['order_id'])"
    report = examine("", ECHOING, model, replies=written(call("lookup_order", {})))
    assert report.verdict is Verdict.PASSED
    assert "general ones" in replies(report)[1].reasons[0]


def test_a_refused_request_uses_no_reply_and_a_fault_spoils_none(play):
    faults = [Fault(kind=FaultKind.RATE_LIMIT), Fault(kind=FaultKind.UNKNOWN_TOOL)]
    report = play(
        "tool-errors",
        written(call("lookup_order", {"order_id": 4})),
        arguments=["I want to return order 4."],
        faults=faults,
    )
    assert report.trace[0].fault is FaultKind.RATE_LIMIT
    assert [(step.written_by, step.fault) for step in replies(report)[:2]] == [
        ("learner", None),
        (None, FaultKind.UNKNOWN_TOOL),
    ]


def test_a_chosen_fault_joins_those_that_the_lesson_prepares(play):
    report = play("durable-runs", written(None), faults=[Fault(kind=FaultKind.OVERLOAD)])
    assert next(s for s in report.trace if s.kind == "request").fault is FaultKind.OVERLOAD
    assert "restart" in [step.kind for step in report.trace]


def test_a_reply_that_was_never_asked_for_earns_a_remark(play):
    report = play("start-return", written({"text": "No."}, None, {"text": "Unsaid."}))
    assert report.remarks[0].message.startswith("Reply 3 was not used")


def test_a_halted_run_reports_the_request_and_nothing_else(play):
    report = play("start-return", [None, HALT])
    assert (report.output, report.trace, report.world) == ("", [], [])
    assert [part.kind for part in report.halted_at.parts] == ["user", "call", "result"]
    assert [tool.name for tool in report.halted_at.tools] == ["lookup_order", "start_return"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(encoding):
    [nothing, reply] = read_replies('[\r\n null,\r\n {"text": "café"}\r\n]\r\n'.encode(encoding))
    assert (nothing, reply.text) == (None, "café")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b" ", "It is empty"),
        (b'[\n{"text": "a",}]', "at line 2, column 14: no comma may come before }"),
        (b"// mine\n[]", "Expecting value, at '// mine'"),
        (b"[null", "it ends too soon"),
        (b'["caf\xe9"]', "not UTF-8"),
        (b'{"text": "a"}', "an object, and must be a list"),
        (b'[null, "Hi"]', "Entry 2: It is a string"),
        (b"[{}]", "Entry 1: Its .* are both missing or null"),
        (b'[{"txt": "a"}]', 'Entry 1: It has "txt"'),
        (b'[{"text": 4}]', '"text" is a number'),
        (b'[{"text": "a", "text": "b"}]', '"text" twice'),
        (b'[{"text": "\\ud800"}]', "half of a character"),
        (b'[{"calls": {"name": "a"}}]', '"calls" is an object'),
        (b'[{"calls": [{"name": "a"}, {"arguments": {}}]}]', 'Entry 1: Call 2: It needs a "name"'),
        (b'[{"calls": [{"name": "a", "input": {}}]}]', 'takes only "name" and "arguments"'),
        (b'[{"calls": [{"name": "a", "arguments": 1e999}]}]', "infinite"),
        (b'[{"calls": [{"name": "a", "arguments": %b}]}]' % (b"[" * 40 + b"]" * 40), "nested"),
        (b"[" * 100_000, "nested"),
        (b'[{"text": "%b"}]' % (b"a" * 70_000), "Entry 1: It is over the limit of 64 KiB"),
        (b"[%bnull]" % (b"null," * 1000), "1,001 entries"),
        (b" " * 2**21, "1,024 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, words):
    with pytest.raises(BadReplies, match=words):
        read_replies(data)
