import asyncio
import json

import pytest
from pydantic_ai.models import infer_model

from lessons.lab.api import say
from lessons.lab.examiner.threaded_model import practice_model
from lessons.lab.values.program import Program
from lessons.reference.glossary import Glossary
from lessons.reference.search import Index
from tests.support.provider import BREAK, WAIT, Call, Ends, Refuses
from tests.support.site import events, reply_text
from tests.support.waiting import eventually
from tutor.chat.agent import Answering
from tutor.chat.context import Context
from tutor.chat.providers import ModelFailed

NO_COURSE = Index({}, Glossary())


@pytest.fixture
def student(site_with_model):
    return site_with_model.learner()


def chat_log(student):
    return student.http.get("/lessons/start-return/chat/log/").json()["log"]


def last_usage(student):
    return student.http.get("/account/export/").json()["usage"][-1]


def test_the_model_knows_the_lesson_the_code_and_the_last_run(student, provider, start_return):
    student.run(start_return.starter.main)
    response = student.ask("Why?", code="my_own_words = 1")
    assert response.headers["Content-Type"] == "text/event-stream"
    assert reply_text(response.text) == "Which rows does your **UPDATE** match?"

    sent = json.dumps(provider.requests[0])
    for known in ("A dictionary of functions", "my_own_words", "no function named `start_return`"):
        assert known in sent
    assert "AND status = 'shipped'" not in sent


def test_the_model_is_reminded_of_the_chat_so_far(student, provider):
    student.ask("First question")
    student.ask("Second question")
    turns = [m for m in provider.requests[-1]["messages"] if m["role"] != "system"]
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user"]
    assert turns[0]["content"] == "First question"


@pytest.mark.parametrize(
    ("status", "pieces"), [(429, []), (500, []), (200, []), (200, [" "]), (200, ["Half ", BREAK])]
)
def test_a_reply_that_fails_is_not_charged(student, provider, site_with_model, status, pieces):
    provider.status, provider.pieces = status, pieces
    name, data = events(student.ask("A private question").text)[-1]
    assert name == "error"
    assert "not counted" in data["error"]
    assert student.usage()["used"] == 0
    assert all(text in chat_log(student) for text in ("A private question", "Try again"))
    assert "A private question" not in site_with_model.log


def test_stopping_a_reply_that_has_begun_is_charged_and_kept(student, provider):
    provider.pieces = ["The first words ", WAIT, "never arrive"]
    form = student.form(message="Go on")
    with student.http.stream("POST", "/lessons/start-return/chat/", data=form) as response:
        assert "The first words" in next(response.iter_text())
    eventually(lambda: "The first words" in chat_log(student))
    assert "Stopped before it ended." in student.http.get("/lessons/start-return/").text
    assert student.usage()["used"] == 1


def test_leaving_before_the_reply_begins_keeps_the_question_and_costs_only_the_site(
    student, provider
):
    provider.pieces = [WAIT, "too late"]
    form = student.form(message="Go on")
    with student.http.stream("POST", "/lessons/start-return/chat/", data=form):
        eventually(lambda: provider.requests)
        assert all(text in chat_log(student) for text in ("Go on", "data-under-way"))
    eventually(lambda: "Stopped before it ended. This message was not counted" in chat_log(student))
    assert student.usage()["used"] == 0
    sent = len(json.dumps(provider.requests[0])) / 4
    assert last_usage(student)["input_tokens"] == pytest.approx(sent, rel=0.2)


def test_a_reply_stopped_after_a_tool_counts_both_requests(student, provider):
    provider.script = [[Call("read_trace", {})], [WAIT]]
    form = student.form(message="Go on")
    with student.http.stream("POST", "/lessons/start-return/chat/", data=form):
        eventually(lambda: len(provider.requests) == 2)
    assert eventually(lambda: last_usage(student)["input_tokens"]) > 900 + 2000


@pytest.mark.parametrize(
    ("pieces", "words", "used"),
    [
        (["Half a ", Ends("length")], "Cut short", 1),
        ([Ends("length")], "used up its tokens", 0),
        (["Half a ", Ends("content_filter")], "declined to answer", 0),
        ([Refuses("I cannot.")], "declined to answer", 0),
    ],
)
def test_a_reply_says_how_it_ended(student, provider, pieces, words, used):
    provider.pieces = pieces
    assert words in events(student.ask("Go on").text)[-1][1]["exchange"]
    assert words in student.http.get("/lessons/start-return/").text
    assert (student.usage()["used"], last_usage(student)["input_tokens"]) == (used, 900)


def test_a_request_that_is_turned_away_costs_nothing(student, provider):
    provider.status = 429
    student.ask("Go on")
    assert last_usage(student)["input_tokens"] == 0


def test_spent_credit_is_told_to_the_operator_until_the_model_answers(
    student, provider, site_with_model
):
    def faults():
        return site_with_model.query("SELECT message FROM accounts_fault WHERE service LIKE 'T%%'")

    provider.status = 429
    provider.error = {"type": "insufficient_quota", "code": "insufficient_quota", "message": "No."}
    assert "out of credit" in events(student.ask("Go on").text)[-1][1]["error"]
    assert "Add credit" in faults()[0]
    assert "Add credit" in site_with_model.manage("doctor").stdout.partition("FAIL  tutor")[2]
    provider.status = 200
    student.ask("Go on")
    assert faults() == []


def test_its_tools_read_the_trace_the_shop_and_the_course(student, provider, start_return):
    student.run(start_return.solution.main)
    lookups = {
        "read_trace": {},
        "read_table": {"table": "orders"},
        "search_course": {"keywords": "p95"},
    }
    provider.script = [["Let me look.", *(Call(*lookup) for lookup in lookups.items())]]
    provider.pieces = ["See line 7."]
    response = student.ask("What happened?")
    trace, shop, course = (m["content"] for m in provider.requests[1]["messages"][-3:])
    assert "tool call: start_return" in trace
    assert '"change":"changed"' in shop
    assert "/lessons/latency-and-cost/" in course
    assert reply_text(response.text) == "Let me look.\n\nSee line 7."
    assert 'href="#line-7"' in events(response.text)[-1][1]["html"]


def test_the_solution_is_held_back_until_the_lesson_is_passed(student, provider, start_return):
    provider.pieces = list(f"Here:\n```python\n{start_return.solution.main}```")
    assert "shipped" not in student.ask("The answer, please").text
    assert "AND status" not in student.http.get("/lessons/start-return/").text
    student.run(start_return.solution.main)
    assert start_return.solution.main in reply_text(student.ask("Now?", code="pass").text)


def test_a_long_chat_costs_no_more_than_a_short_one(student, provider):
    for _ in range(8):
        student.ask("A long question. " * 200)
    sizes = [len(json.dumps(request)) for request in provider.requests]
    assert sizes[1] > sizes[0]
    assert len(set(sizes[3:])) == 1


def test_a_model_that_takes_too_long_is_given_up_on(settings, provider, monkeypatch, start_return):
    provider.pieces = [WAIT]
    for name, value in provider.settings.items():
        monkeypatch.setenv(name, value)
    settings.TUTOR_TIMEOUT_SECONDS = 0.2
    context = Context("start-return", start_return, NO_COURSE, Program.of(""))
    with pytest.raises(ModelFailed, match="took too long"):
        asyncio.run(Answering("Hello?", context, infer_model("openai-chat:any")).run(print))


@pytest.mark.parametrize("name", ["anthropic:claude-haiku-4-5", "openai:any", "openai-chat:any"])
def test_each_providers_protocol_works_by_settings_alone(settings, monkeypatch, start_return, name):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    settings.TUTOR_MODEL, pieces = name, []
    answering = Answering(
        "Hello?", Context("start-return", start_return, NO_COURSE, Program.of(""))
    )
    with practice_model(lambda chat: say(f"You said {chat.question}")):
        asyncio.run(answering.run(pieces.append))
    assert "".join(pieces) == "You said Hello?"
    assert min(answering.tokens().read, answering.tokens().written) > 0
