"""Being the model, through the site's routes and the real sandbox."""

import json
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from lessons.lab.values.conversation import Call, Metered, Reply
from lessons.lab.values.program import Program
from lessons.lab.values.replies import RealReply, SeenTool
from lessons.lab.values.report import Report
from lessons.pages.tool_forms import arguments_of
from lessons.runs import projects, pruning, queue, sharing
from lessons.runs.models import Run
from lessons.runs.replies import replies_of
from lessons.runs.submitting import submit
from tutor.accounts import export
from tutor.chat.coach.runs import about_a_step, about_the_run
from tutor.chat.context import gather

RETURN_6 = json.dumps({"calls": [{"name": "start_return", "arguments": {"order_id": 6}}]})


@pytest.fixture
def run(learner, lesson, start_return, grade_queue):
    submit(learner, lesson, start_return.solution)
    grade_queue()
    return Run.objects.get()


@pytest.fixture
def press(client, grade_queue):
    """Sends a form, lets the worker do its job, and gives the address that it led to."""

    def send(address, **fields):
        response = client.post(address, fields)
        assert response.status_code == 302, response.text
        grade_queue()
        return response["Location"]

    return send


def play(run, reply=None):
    return f"/runs/{run.pk}/play/{f'?reply={reply}' if reply else ''}"


def last_what_if():
    return Run.objects.filter(kind=Run.Kind.WHAT_IF).first()


def authors(run):
    return [step.written_by for step in run.report.trace if step.kind == "reply"]


def test_a_turn_shows_the_request_and_nothing_of_the_program(client, run, press):
    page = client.get(press(press(play(run)), action="pass")).text
    assert all(words in page for words in ("never guess", "I want to return order 4.", "shipped"))
    assert not any(words in page for words in ("sqlite3", "Tool: lookup_order", "Headphones"))


def test_a_what_if_begins_as_the_reply_was_and_can_be_chained(client, run, press):
    turn = press(play(run, 2))
    calls = json.loads(client.get(turn).context["reply"])["calls"]
    assert calls == [{"name": "start_return", "arguments": {"order_id": 4}}]
    result = press(turn, action="send_and_finish", reply=RETURN_6)
    first = last_what_if()
    assert (authors(first), first.original, first.seed) == ([None, "learner", None], run, run.seed)
    assert "Finished, not graded" in client.get(result).text

    press(press(play(first, 3)), action="send_and_finish", reply='{"text": "<b>Done</b>"}')
    second = last_what_if()
    assert (authors(second), second.original) == ([None, "learner", "learner"], first)
    assert "<b>Done" not in client.get(second.get_absolute_url()).text


def test_a_play_ends_when_the_program_asks_for_no_more(client, run, press):
    ended = press(press(play(run)), action="send", reply='{"text": "No."}')
    assert client.get(ended)["Location"] == f"/lessons/start-return/?run={last_what_if().pk}"
    assert replies_of(last_what_if()) == [{"text": "No.", "calls": []}]


def test_going_back_and_sending_twice_make_no_new_run(run, press):
    first = press(play(run))
    second = press(first, action="send", reply=RETURN_6)
    assert press(first, action="send", reply=RETURN_6) == second
    assert press(second, action="back") == first
    assert press(second, action="finish") == press(second, action="finish")
    assert Run.objects.count() == 4


def test_true_is_not_taken_for_1(run, press):
    turn = press(play(run))
    sent = {press(turn, action="send", reply=RETURN_6.replace("6", v)) for v in ("1", "true")}
    assert len(sent) == 2


def test_playing_counts_for_nothing_and_is_named_for_what_it_is(
    client, learner, lesson, run, press
):
    before = list(learner.progress.values())
    press(press(play(run, 2)), action="send_and_finish", reply=RETURN_6)
    press(play(run))
    assert list(learner.progress.values()) == before
    history = client.get("/lessons/start-return/history/")
    assert [entry["kind"] for entry in history.context["entries"]] == ["what_if", "graded"]
    assert "You played the model: finished" in history.text
    assert client.get("/lessons/start-return/").context["run"] == run
    context = gather(learner, lesson, run.program)
    assert "you played the model, so it was not graded" in about_the_run(context)
    assert "you replied in the model" in about_a_step(context.report, 6)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"action": "send", "reply": '{"text": "<i>mine'}, "not JSON, at line 1"),
        ({"action": "send", "reply": '{"txt": "<i>mine"}'}, "takes only"),
        ({"reply": "<i>mine"}, "send_and_finish"),
    ],
)
def test_bad_input_is_explained_and_kept(client, run, press, fields, words):
    response = client.post(press(play(run)), fields)
    assert (response.status_code, words in response.text) == (400, True)
    assert "&lt;i&gt;mine" in response.text


def test_too_fast_keeps_the_reply(client, run, press, settings):
    turn = press(play(run))
    settings.RUNS_PER_MINUTE = 2
    response = client.post(turn, {"action": "send", "reply": RETURN_6})
    assert (response.status_code, response.context["reply"]) == (429, RETURN_6)


@pytest.mark.parametrize(("reply", "status"), [("0", 400), ("x", 400), ("9" * 5000, 400), (9, 409)])
def test_a_reply_that_the_run_never_had(client, run, reply, status):
    assert client.post(play(run, reply)).status_code == status


def test_only_its_owner_can_play_a_run(client, run, press, make_user):
    addresses = [play(run), press(play(run)), press(play(run, 1))]
    client.force_login(make_user("boss", is_staff=True, is_superuser=True))
    assert "/play/" not in client.get(run.get_absolute_url()).text
    for address in addresses:
        assert client.get(address).status_code == client.post(address).status_code == 404
    client.logout()
    assert client.post(addresses[1])["Location"] == f"/accounts/login/?next={addresses[1]}"


def test_a_pruned_run_says_so_and_a_pruned_turn_can_be_run_again(client, run, press):
    turn = press(press(play(run)), action="send", reply=RETURN_6)
    Run.objects.update(created_at=timezone.now() - timedelta(days=400))
    pruning.prune_some()
    assert "its trace has been removed" in client.post(play(run, 2)).text
    assert "This turn is old" in client.get(turn).text
    assert "cancelled" in client.get(press(turn, action="again")).text


def test_a_turn_waits_for_the_worker_and_survives_its_loss(client, run, press, monkeypatch):
    monkeypatch.setattr("lessons.pages.views.playing.PAGE_HOLD_SECONDS", 0)
    turn = client.post(play(run))["Location"]
    assert client.get(turn)["Refresh"] == "1"
    queue.finish(queue.claim(), Report.unavailable("Its worker stopped."))
    assert "Its worker stopped." in client.get(turn).text
    assert "Send this reply" in client.get(press(turn, action="again")).text


def test_old_turns_are_deleted(run, press, monkeypatch):
    monkeypatch.setitem(pruning._MOST_OF_A_KIND, "turn", 1)
    for number in (1, 2, 3):
        press(play(run, number))
    assert [len(each.replies) for each in Run.objects.filter(kind=Run.Kind.TURN)] == [3, 2]


def test_a_withdrawn_lesson_is_not_run(client, lesson, run):
    type(lesson).objects.update(is_listed=False)
    assert client.post(play(run)).status_code == 409


def test_a_previews_play_stays_a_trial(client, owner, lesson, start_return, grade_queue, press):
    trial = submit(owner, lesson, start_return.solution, is_trial=True)
    grade_queue()
    assert press(press(play(trial)), action="finish") == last_what_if().get_absolute_url()
    assert not Run.objects.by_learners().exists()


def test_a_projects_what_if_can_be_repeated_and_shared(client, learner, grade_queue, press):
    project = projects.create(learner, projects.Beginning.blank(), "Mine")
    code = "import openai\nr = openai.OpenAI().responses\n"
    code += "print(r.create(model='m', input='Hi').output_text)"
    first = submit(learner, project, Program.of(code))
    grade_queue()
    press(press(play(first, 1)), action="send_and_finish", reply='{"text": "Ahoy."}')
    press(play(first))
    what_if = last_what_if()
    assert client.get(project.get_absolute_url()).context["run"] == what_if
    client.post(f"{project.get_absolute_url()}runs/{what_if.pk}/repeat/")
    grade_queue()
    assert (last_what_if().original, last_what_if().report.output) == (what_if, "Ahoy.\n")
    shared = client.get(sharing.share(what_if).get_absolute_url()).text
    assert ("Written by the learner" in shared, "/play/" in shared) == (True, False)


@pytest.mark.parametrize("is_recorded", [True, False], ids=["recorded", "from an earlier release"])
def test_a_live_runs_earlier_replies_are_given_again(run, press, is_recorded):
    press(press(play(run, 1)), action="send_and_finish", reply=RETURN_6)
    live = last_what_if()
    real = Reply(calls=(Call("start_return", {"order_id": 6}),), metered=Metered("big", 9, 5, 1))
    live.report.real_replies = [RealReply(real=real)] if is_recorded else []
    Run.objects.filter(pk=live.pk).update(
        kind=Run.Kind.LIVE, replies=[], **live.storing(live.report)
    )
    press(press(play(live, 2)), action="send_and_finish", reply='{"text": "No."}')
    assert authors(last_what_if()) == ["real_model", "learner"]
    assert last_what_if().report.output.startswith("Tool: start_return {'order_id': 6}")


def test_a_form_is_made_from_any_schema():
    properties = {
        "size": {"$ref": "#/$defs/Size", "description": "How big."},
        "count": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None},
        "gift": {"type": "boolean"},
        "items": {"type": "array"},
        "loop": {"$ref": "#/$defs/Loop"},
        "odd": {"type": {"not": "a type"}, "enum": 4, "description": 5},
        "any": True,
    }
    definitions = {"Size": {"type": "string", "enum": ["S", "L"]}, "Loop": {"$ref": "#/$defs/Loop"}}
    schema = {"properties": properties, "required": ["size"], "$defs": definitions}
    size, count, *others = arguments_of(SeenTool(name="t", description="", input_schema=schema))
    assert (size.description, size.is_required) == ("How big.", True)
    assert [choice.as_json for choice in size.choices] == ['"S"', '"L"']
    assert (count.kind, count.may_be_null, count.is_required) == ("integer", True, False)
    assert [each.kind for each in others] == ["choice", "json", "json", "json", "json"]


def test_the_export_has_the_replies_and_the_run_that_they_changed(learner, run, press):
    press(press(play(run, 1)), action="send_and_finish", reply='{"text": "No."}')

    async def exported():
        return "".join([piece async for piece in export.document(learner)])

    what_if = json.loads(async_to_sync(exported)())["runs"][0]
    assert (what_if["kind"], what_if["original"]) == ("what_if", str(run.pk))
    assert what_if["replies"] == [{"text": "No.", "calls": []}]
