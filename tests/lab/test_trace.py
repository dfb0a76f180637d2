"""What the trace shows beside the conversation itself."""

from django.template.loader import render_to_string

from lessons.lab.values.faults import Fault

MODEL = """
def reply(chat):
    return Reply("Hello.", reasons=tuple(f"`<b>{n}</b>` <i>matched</i>." for n in range(8)))
"""
CLIENTS = """
import anthropic, openai
claude, gpt = anthropic.Anthropic(), openai.OpenAI()
hello = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
"""


def page(report):
    return render_to_string("runs/trace.html", {"report": report, "read_only": True})


def test_reasons_are_shown_as_text_with_their_code_marked(examine):
    code = f"{CLIENTS}claude.messages.create(max_tokens=99, **hello)"
    html = page(examine("", code, MODEL, graded=False))
    assert "<code>&lt;b&gt;7&lt;/b&gt;</code> &lt;i&gt;matched" in html
    assert "<summary>2 more</summary>" in html


def test_faults_and_thinking_are_shown(examine):
    thinking = {"type": "enabled", "budget_tokens": 1024}
    code = f"{CLIENTS}claude.messages.create(max_tokens=2000, thinking={thinking}, **hello)"
    html = page(examine("", code, MODEL, graded=False, faults=[Fault(kind="overload")]))
    assert html.index("A fault was asked for: overload.") < html.index("Thinking: The practice")


def test_requests_that_are_no_conversation_are_no_model_calls_and_meet_no_fault(examine):
    code = f"""{CLIENTS}
for _ in range(26):
    claude.messages.count_tokens(**hello)
gpt.embeddings.create(model="text-embedding-3-small", input=["a", "b"])
claude.messages.create(max_tokens=99, **hello)
"""
    checks = '@check\ndef counts(lab):\n    "Counts"\n    fail(str(lab.program.model_calls))'
    report = examine(checks, code, MODEL, faults=[Fault(kind="overload")])
    assert report.message == "2"
    *_, embedded, struck, _, answered, _ = report.trace
    assert (struck.number, struck.fault, answered.number) == (1, "overload", 2)
    assert "2 simulated embeddings" in embedded.summary
    assert page(report).count("not a model call") == 27


def test_they_have_a_limit_of_their_own(run_program):
    code = """
    import http.client, os

    while True:
        connection = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].split("//")[1])
        connection.request("GET", "/v1/models")
        connection.getresponse().read()
    """
    assert "limit of 200 requests for embeddings" in run_program(code).message


def test_a_crash_from_a_refused_one_gives_the_reason(run_program):
    report = run_program(f"{CLIENTS}claude.messages.count_tokens(model='m', messages=[])")
    assert "refused" in report.message
    assert "at least one message" in report.message
