import json

import pytest

from tests.support.provider import BREAK, WAIT
from tests.support.site import events, eventually, reply_text


@pytest.fixture
def student(site_with_model):
    return site_with_model.learner()


def test_the_model_knows_the_lesson_the_code_and_the_last_run(student, provider, start_return):
    student.run(start_return.starter)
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
    assert "A private question" not in site_with_model.log


def test_stopping_a_reply_that_has_begun_is_charged_and_kept(student, provider):
    provider.pieces = ["The first words ", WAIT, "never arrive"]
    form = student.form(message="Go on")
    with student.http.stream("POST", "/lessons/start-return/chat/", data=form) as response:
        assert "The first words" in next(response.iter_text())
    eventually(lambda: "The first words" in student.http.get("/lessons/start-return/").text)
    assert student.usage()["used"] == 1


def test_leaving_before_the_reply_begins_is_free(student, provider):
    provider.pieces = [WAIT, "too late"]
    form = student.form(message="Go on")
    with student.http.stream("POST", "/lessons/start-return/chat/", data=form):
        eventually(lambda: provider.requests)
    assert eventually(lambda: student.usage()["used"] == 0, seconds=30)
