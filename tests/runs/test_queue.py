import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.runs import pruning, queue
from lessons.runs.models import Progress, Run, Worker
from lessons.runs.repeating import repeat
from lessons.runs.submitting import submit

PASSED = Report(verdict=Verdict.PASSED)
FAILED = Report(verdict=Verdict.FAILED)


@pytest.fixture
def press_run(lesson):
    return lambda user: submit(user, lesson, Program.of("print()"), "UTC")


def lose(run):
    Run.objects.filter(pk=run.pk).update(started_at=timezone.now() - timedelta(seconds=25))
    queue.requeue_lost()


def test_a_learner_has_one_run_in_progress_and_others_go_ahead_of_their_next(make_user, press_run):
    keen, other = make_user("keen"), make_user("other")
    first, second, others = press_run(keen), press_run(keen), press_run(other)
    running = queue.claim()
    assert running == first
    queue.finish(running, FAILED)
    third = press_run(keen)
    assert [queue.claim(), queue.claim(), queue.claim()] == [others, second, None]
    third.refresh_from_db()
    assert third.state == "queued"


def test_workers_that_race_take_each_run_once(transactional_db, make_user, press_run):
    runs = [press_run(make_user(f"user{number}")) for number in range(20)]

    def claim_all(_):
        claimed = list(iter(queue.claim, None))
        connection.close()
        return claimed

    with ThreadPoolExecutor(4) as pool:
        claimed = [run.pk for some in pool.map(claim_all, range(4)) for run in some]
    assert sorted(claimed) == sorted(run.pk for run in runs)


def test_a_lost_run_is_requeued_and_its_first_worker_can_no_longer_end_it(learner, press_run):
    press_run(learner)
    first_try = queue.claim()
    queue.requeue_lost()
    assert queue.claim() is None

    lose(first_try)
    second_try = queue.claim()
    queue.finish(first_try, FAILED)
    queue.finish(second_try, PASSED)
    assert Run.objects.get().verdict == "passed"


def test_a_run_that_is_lost_every_time_ends_as_unavailable(learner, press_run):
    press_run(learner)
    for _ in range(queue.MAX_ATTEMPTS):
        lose(queue.claim())
    assert Run.objects.get().report.verdict == "unavailable"


def test_a_run_does_not_wait_for_ever_when_no_worker_lives(learner, press_run):
    run = press_run(learner)
    assert not queue.give_up_if_abandoned(run)
    run.created_at -= timedelta(seconds=61)
    worker = Worker.objects.create(name="busy", seen_at=timezone.now())
    assert not queue.give_up_if_abandoned(run)
    worker.delete()
    assert queue.give_up_if_abandoned(run)
    assert "No worker is running" in run.report.message
    run.created_at -= timedelta(seconds=61)
    assert not queue.give_up_if_abandoned(run)


def test_a_pass_outlasts_later_failures(learner, press_run):
    for report in (PASSED, FAILED):
        press_run(learner)
        queue.finish(queue.claim(), report)
    assert Progress.objects.get().passed_at is not None


def test_a_long_queue_shows_a_place_and_a_full_one_refuses(
    client, learner, make_user, press_run, settings, monkeypatch
):
    monkeypatch.setattr("lessons.pages.views.runs.PAGE_HOLD_SECONDS", 0)
    Worker.objects.create(name="busy", seen_at=timezone.now())
    settings.QUEUE_LIMIT = 4
    keen = make_user("keen")
    press_run(keen), press_run(keen), press_run(make_user("other"))
    accepted = client.post("/lessons/start-return/runs/", {"code": "pass"})
    assert "number 3 in the queue" in client.get(accepted["Location"]).text

    refused = client.post("/lessons/start-return/runs/", {"code": "pass"})
    assert (refused.status_code, Run.objects.count()) == (503, 4)
    assert "4 runs are waiting" in refused.json()["error"]


def test_an_old_run_loses_its_trace_and_keeps_the_rest(client, learner, lesson, grade_queue):
    old, new = (submit(learner, lesson, lesson.source.solution) for _ in range(2))
    grade_queue()
    Run.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=31))
    before = Run.objects.get(pk=old.pk)
    pruning.prune_some()
    after = Run.objects.get(pk=old.pk)
    assert before.report.trace
    assert after.report == before.report.model_copy(update={"trace": [], "world": []})
    assert before.report.shop
    assert not after.report.shop
    assert (after.program, after.verdict) == (lesson.source.solution, "passed")
    assert Progress.objects.get().passed_at
    assert Run.objects.get(pk=new.pk).report.trace
    assert "its trace has been removed" in client.get(old.get_absolute_url()).text


@pytest.mark.parametrize(("limit", "share"), [(50, 5), (5, 2)])
def test_one_learner_holds_a_tenth_of_the_queue(
    client, learner, make_user, press_run, settings, limit, share
):
    settings.QUEUE_LIMIT = limit
    posts = [client.post("/lessons/start-return/runs/", {"code": "pass"}) for _ in range(10)]
    assert [post.status_code for post in posts] == [202] * share + [429] * (10 - share)
    assert f"{share} runs in the queue" in posts[-1].json()["error"]
    assert press_run(make_user("other"))


def test_a_damaged_report_is_left_as_it_is_and_stops_nothing(client, learner, press_run):
    run = press_run(learner)
    long_ago = timezone.now() - timedelta(days=31)
    Run.objects.update(state="done", report_json="{cut sho", created_at=long_ago)
    pruning.prune_some()
    assert Run.objects.values_list("is_pruned", "report_json").get() == (True, "{cut sho")
    assert "report is damaged" in client.get(run.get_absolute_url()).text


def test_a_step_that_fails_stops_neither_the_others_nor_the_next_round(caplog):
    ending, rounds = threading.Event(), []

    def broken():
        raise KeyError("a fault of ours")

    def counted():
        rounds.append(1)
        if len(rounds) == 2:
            ending.set()

    repeat([broken, counted], timedelta(0), ending)
    assert caplog.text.count("broken failed") == 2
