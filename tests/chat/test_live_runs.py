"""Live runs, from the site through the worker to a local server that stands for the provider."""

import json

import pytest

from lessons.catalog.folders import find_lesson
from tests.support.provider import Call

ASK_FOR_EVER = """
import openai, os
print(sorted(value for name, value in os.environ.items() if "KEY" in name))
while True:
    openai.OpenAI().responses.create(model="costly", input="Hi" * {size}, max_output_tokens=90_000)
"""


@pytest.fixture
def student(site_with_model):
    return site_with_model.learner()


def live_runs_used(student):
    page = student.http.get("/account/usage/").text
    return int(page.partition("real model used: ")[2].split()[0])


def test_a_program_on_one_sdk_reaches_another_providers_model(student, provider, start_return):
    provider.script = [[Call("start_return", {"order_id": 2})]]
    provider.pieces = ["Real words."]
    report = student.run(start_return.solution.main, message="Return order 2", live="on")
    assert (report["graded"], report["output"].splitlines()[-1]) == (False, "Answer: Real words.")
    assert [step["kind"] for step in report["trace"]] == [
        *("request", "reply", "tool_call", "shop_change", "tool_result", "request", "reply")
    ]
    assert report["trace"][0]["tokens"] == 900
    assert "returning" in provider.requests[1]["messages"][-1]["content"]
    assert (live_runs_used(student), student.usage()["used"]) == (1, 0)


@pytest.mark.parametrize(
    ("size", "calls", "words"), [(1, 50, "limit of 50 model calls"), (60_000, 22, "50,000 tokens")]
)
def test_the_key_stays_outside_and_the_model_calls_and_tokens_are_capped(
    student, provider, size, calls, words
):
    report = student.run(ASK_FOR_EVER.format(size=size), "case-study", live="on")
    assert report["output"].startswith("['practice', 'practice']")
    assert "sk-test-key" not in json.dumps(report)
    assert words in report["message"]
    assert len(provider.requests) == calls
    assert {request["model"] for request in provider.requests} == {"stand-in"}
    assert max(request["max_completion_tokens"] for request in provider.requests) == 1024


def test_a_failing_provider_is_not_charged_and_the_plan_has_a_limit(
    student, provider, start_return
):
    provider.status = 500
    report = student.run(start_return.solution.main, live="on")
    assert (report["verdict"], live_runs_used(student)) == ("unavailable", 0)

    provider.status = 200
    for _ in range(5):
        student.run(start_return.solution.main, live="on")
    refused = student.post("/lessons/start-return/runs/", code="1", live="on")
    assert refused.status_code == 402
    assert student.run(start_return.solution.main)["verdict"] == "passed"


def test_the_case_study_reports_the_real_models_figures(student, provider):
    solution = find_lesson("case-study").solution.main
    practice = student.run(solution, "case-study")["files"]["WRITEUP.md"]
    live = student.run(solution, "case-study", live="on")["files"]["WRITEUP.md"]
    assert "practice model" in practice
    assert "practice model" not in live
    assert len(provider.requests) >= 20


def test_a_site_with_no_live_model_says_so(site):
    response = site.learner().post("/lessons/start-return/runs/", code="1", live="on")
    assert (response.status_code, "no real model" in response.text) == (400, True)


def test_a_request_that_the_provider_refuses_does_not_make_the_run_free(student, provider):
    provider.script = [["One answer."], 400]
    report = student.run(ASK_FOR_EVER.format(size=1), live="on")
    assert (report["verdict"], live_runs_used(student)) == ("crashed", 1)


def test_the_result_says_what_was_changed(student, provider):
    code = "import openai\nopenai.OpenAI().responses.create"
    code += "(model='a', input='Hi', max_output_tokens=9000, temperature=0.2)"
    run = student.submit(code, live="on")
    remarks = " ".join(remark["message"] for remark in student.report(run)["remarks"])
    assert all(words in remarks for words in ("not `temperature`", "1,024 tokens a reply"))
    assert "<code>temperature</code>" in student.http.get(run).text


def test_spent_credit_is_not_the_programs_fault(student, provider, start_return):
    provider.status = 400
    provider.error = {"code": "billing_hard_limit_reached", "message": "No."}
    report = student.run(start_return.solution.main, live="on")
    assert (report["verdict"], live_runs_used(student)) == ("unavailable", 0)
    assert "out of credit" in report["message"]


def test_a_what_if_replays_a_live_run_and_calls_no_model(student, provider, start_return):
    provider.script = [[Call("start_return", {"order_id": 2})]]
    live = student.run(start_return.solution.main, message="Hello", live="on")
    turn = student.post(f"/runs/{live['id']}/play/?reply=2").headers["Location"]
    student.report(turn.removesuffix("what-if/"))
    ended = student.post(turn, action="send_and_finish", reply='{"text": "Mine."}')
    report = student.report(f"/runs/{ended.headers['Location'].partition('run=')[2]}/")
    assert report["output"].splitlines() == [live["output"].splitlines()[0], "Answer: Mine."]
    assert (len(provider.requests), live_runs_used(student)) == (2, 1)
