"""Faults on demand, met by the unmodified SDKs in the real sandbox."""

import pytest

from lessons.lab.values.conversation import Call, Metered, Reply, say
from lessons.lab.values.faults import Fault, FaultKind
from lessons.lab.values.report import Verdict
from lessons.lab.worker import terminal
from lessons.lab.worker.relay import Relay

MODEL = """
def reply(chat):
    if chat.tools and not any(result.text == "84" for result in chat.results):
        return chat.call("double", number=42)
    return say("One two three four.")
"""
# For each protocol, a plain request and a streamed one, by a client made with these options.
ASKING = """
import anthropic, openai
hello = [{"role": "user", "content": "Hello"}]

def ways(stream=False, **options):
    a, o = anthropic.Anthropic(**options), openai.OpenAI(**options)
    yield lambda: a.messages.create(model="m", max_tokens=99, messages=hello, stream=stream)
    yield lambda: o.chat.completions.create(model="m", messages=hello, stream=stream)
    yield lambda: o.responses.create(model="m", input=hello, stream=stream)
"""
CATCHING = f"""{ASKING}
for ask in ways(max_retries=0):
    try:
        ask()
    except (anthropic.APIStatusError, openai.APIStatusError) as error:
        print(type(error).__name__, error.status_code, error.response.headers.get("retry-after"))
    except (anthropic.APIError, openai.APIError) as error:
        print(type(error).__name__)
"""
AGENTS = """
from pydantic_ai import Agent

def double(number: int) -> int:
    return 2 * number

for name in {}:
    print(Agent(name, tools=[double], retries=4).run_sync("Double 42.").output)
"""
NAMES = ["anthropic:claude-haiku-4-5", "openai-chat:gpt-5.4-mini", "openai:gpt-5.4-mini"]


@pytest.fixture
def run(examine):
    def run(code, kind, times=None, **options):
        faults = [Fault(kind=kind, times=times)]
        return examine("", code, MODEL, graded=False, faults=faults, **options)

    return run


def steps(report, kind):
    return [step for step in report.trace if step.kind == kind]


@pytest.mark.parametrize(
    ("kind", "errors"),
    [
        ("rate_limit", ["RateLimitError 429 1"] * 3),
        ("overload", ["OverloadedError 529 None", *["InternalServerError 503 None"] * 2]),
        ("timeout", ["APITimeoutError"] * 3),
        ("broken_stream", ["APIConnectionError"] * 3),
    ],
)
def test_each_sdk_raises_its_own_error(run, kind, errors):
    report = run(CATCHING, kind)
    assert report.output.splitlines() == errors
    assert [step.fault for step in report.trace if getattr(step, "fault", None)] == [kind] * 3


@pytest.mark.parametrize("kind", ["rate_limit", "overload", "timeout", "broken_stream"])
@pytest.mark.parametrize("sdk", [0, 1], ids=["anthropic", "openai"])
def test_the_sdks_own_retry_gets_past_one_fault(run, kind, sdk):
    report = run(f"{ASKING}\nprint([*ways()][{sdk}]())", kind, times=1)
    assert "One two three four." in report.output
    assert len(steps(report, "request")) == 2
    assert not report.remarks


def test_a_broken_stream_gives_half_its_text_and_is_not_sent_again(run):
    code = f"""{ASKING}
for ask in ways(stream=True):
    seen = ""
    try:
        for event in ask():
            seen += event.model_dump_json()
    except (anthropic.APIConnectionError, openai.APIConnectionError):
        print("two" in seen, "three" in seen)
"""
    report = run(code, "broken_stream")
    assert report.output == "True False\n" * 3
    assert [step.text for step in steps(report, "reply")] == ["One two"] * 3


def test_the_shortest_timeout_of_an_async_program_runs_out_and_spares_its_other_requests(run):
    code = """
    import asyncio, openai

    async def ask(seconds, **options):
        client = openai.AsyncOpenAI(max_retries=0, **options)
        try:
            reply = await asyncio.wait_for(client.responses.create(model="m", input="Hi"), seconds)
            return reply.output_text
        except (TimeoutError, openai.APITimeoutError) as error:
            return type(error).__name__

    async def main():
        print(await ask(60), await ask(60, timeout=30))
        print(sorted(await asyncio.gather(ask(None), ask(None), ask(None))))

    asyncio.run(main())
    """
    assert run(code, "timeout", times=3).output.splitlines() == [
        "TimeoutError APITimeoutError",
        "['APITimeoutError', 'One two three four.', 'One two three four.']",
    ]


def test_plain_http_clients_time_out_too(run):
    code = """
    import os, urllib.request, httpx

    url, body = os.environ["OPENAI_BASE_URL"] + "/responses", b'{"model": "m", "input": "Hi"}'
    for post in (urllib.request.urlopen, lambda u, b, **o: httpx.post(u, content=b, **o)):
        try:
            post(url, body, timeout=60)
        except (TimeoutError, httpx.ReadTimeout) as error:
            print(type(error).__name__)
    """
    assert run(code, "timeout").output == "TimeoutError\nReadTimeout\n"


@pytest.mark.parametrize("name", NAMES)
def test_bad_arguments_are_wrong_in_another_way_each_time_and_an_agent_recovers(run, name):
    report = run(AGENTS.format([name]), "bad_arguments", times=3)
    third = {"number": 42, "options_v2": True} if name == NAMES[0] else '{"number": 42'
    sent = [step.arguments for step in steps(report, "tool_call")]
    assert sent == [{"number": "unknown"}, {}, third, {"number": 42}]
    assert report.output == "One two three four.\n"


@pytest.mark.parametrize("name", NAMES)
def test_an_agent_recovers_from_an_unknown_tool(run, name):
    report = run(AGENTS.format([name]), "unknown_tool", times=1)
    assert [step.name for step in steps(report, "tool_call")] == ["double_v2", "double"]
    assert report.output == "One two three four.\n"


def test_a_live_model_is_not_asked_for_a_request_that_fails_and_its_calls_are_spoilt(examine):
    def model(chat):
        call = Reply(calls=(Call("double", {"number": 42}),), metered=Metered("real", 5, 5, 1))
        return say("Done.") if chat.result_of("double") else call

    relay = Relay(model, seconds=20, calls=9, tokens=9999, reply_tokens=99)
    faults = [Fault(kind="unknown_tool"), Fault(kind="overload")]
    report = examine("", AGENTS.format(NAMES[:1]), graded=False, faults=faults, relay=relay)
    met = [step.fault for step in report.trace if getattr(step, "fault", None)]
    assert met == ["overload", "unknown_tool"]
    assert (report.output, relay.calls_made) == ("Done.\n", 3)


def test_a_crash_from_a_failed_request_is_explained(run):
    report = run(AGENTS.format(NAMES[:1]), "rate_limit")
    assert report.verdict is Verdict.CRASHED
    assert "On line 8, nothing caught `ModelRateLimitError`" in report.message
    assert "“Rate limit”, which was asked for, struck requests 1 to 3" in report.message
    assert "retry-after" in report.hint
    assert "request 3: fault asked for" in terminal.describe("", report, with_trace=True)


def test_a_crash_from_an_unknown_tool_keeps_its_usual_words(run, start_return, run_program):
    report = run_program(start_return.solution.main, faults=[Fault(kind="unknown_tool")])
    assert "no key 'lookup_order_v2'" in report.message
    assert "“Unknown tool”, which was asked for" in report.message


def test_retrying_without_end_is_not_blamed_on_the_history(run):
    code = f"""{ASKING}
while True:
    try:
        next(ways(max_retries=0))()
    except anthropic.APIError:
        pass
"""
    report = run(code, "overload")
    assert "limit of 25 model calls. " in report.message
    assert "struck requests 1 to 25" in report.message


def test_a_fault_that_never_struck_is_remarked_on(run):
    report = run(f"{ASKING}\nnext(ways())()", FaultKind.BAD_ARGUMENTS)
    assert "“Bad arguments” never struck" in report.remarks[0].message


def test_a_request_that_is_not_valid_uses_up_no_fault(run):
    report = run(f"{ASKING}\nhello.clear()\nnext(ways())()", "rate_limit")
    assert "the API refused request 1" in report.message


def test_a_check_can_ask_for_faults_in_one_start(examine):
    checks = """
    @check
    def retries(lab):
        "It retries"
        program = lab.start(faults=[Fault(kind="rate_limit", times=2)])
        fail(f"{lab.program.model_calls} {program.model_calls} {len(program.requests)}")
    """
    assert examine(checks, f"{ASKING}\nnext(ways())()", MODEL).message == "1 3 1"


def test_a_fault_can_spare_a_provider_and_the_first_requests_and_name_its_wait(examine):
    checks = """
    @check
    def waits(lab):
        "It waits"
        fault = Fault(kind="rate_limit", provider="openai", after=1, retry_after=40)
        *others, refused, again = lab.start(faults=[fault]).attempts
        fail(f"{[each.status for each in others]} {refused.status} {again.at - refused.at:.0f}")
    """
    report = examine(checks, f"{ASKING}\nfor ask in ways():\n    ask()", MODEL)
    assert report.message == "[200, 200] 429 40"
