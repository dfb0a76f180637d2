import signal
from contextlib import suppress

import httpx2
import psutil
import pytest

from tests.faults.learner_at_work import LearnerAtWork
from tests.support.provider import WAIT
from tests.support.site import reply_text
from tests.support.waiting import eventually


@pytest.fixture
def work(site, start_return):
    return LearnerAtWork(site, start_return.solution.main)


def tries(site, run):
    return site.query("SELECT attempts FROM runs_run WHERE id = %s", run)[0]


def test_a_worker_killed_in_mid_run(site, work):
    work.begin_slow_run()
    [worker] = psutil.Process(site.process.pid).children()
    worker.kill()
    assert work.lost_nothing()
    assert tries(site, work.runs[0]) == 2
    assert f"Run {work.runs[0].split('/')[2]} was lost by its worker" in site.log


def test_the_warm_server_killed_in_mid_run(site, work):
    work.begin_slow_run()
    [worker] = psutil.Process(site.process.pid).children()
    [server] = worker.children()
    server.kill()
    assert work.lost_nothing()
    assert worker.is_running()


def test_a_task_delivered_twice(site, work):
    work.begin_slow_run()
    work.press_run()
    site.shell("from lessons.runs.tasks import wake_a_worker as w; w(); w(); w()")
    assert work.lost_nothing()
    assert [tries(site, run) for run in work.runs] == [1, 1, 1]


def test_sigterm_during_a_deploy_lets_the_run_in_flight_finish(site, work):
    work.begin_slow_run()
    work.press_run()
    site.process.terminate()
    assert site.process.wait(60) == 0
    assert [site.states_of(run) for run in work.runs] == [["done"], ["queued"]]
    site.start()
    assert work.lost_nothing()


def test_serve_killed_outright_in_mid_run_and_in_mid_reply(site, work, provider):
    provider.pieces = ["Thinking ", WAIT, "done."]
    learner, processes = work.learner, site.descendants()
    question = learner.form(message="Help")
    with learner.http.stream("POST", "/lessons/start-return/chat/", data=question) as reply:
        lines = reply.iter_lines()
        assert "Thinking" in next(lines)
        work.begin_slow_run()
        work.press_run()
        for process in [psutil.Process(site.process.pid), *processes]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        with pytest.raises(httpx2.TransportError):
            list(lines)
    site.start()
    assert work.lost_nothing()
    eventually(lambda: learner.usage()["used"] == 0)
    provider.reset()
    assert reply_text(learner.ask("Help").text)
    assert learner.usage()["used"] == 1


def test_the_web_process_alone_killed_in_mid_reply_charges_nothing(site, work, provider):
    provider.pieces = ["Thinking ", WAIT, "done."]
    learner = work.learner
    with site.another_web_process() as web:
        url, question = f"{web.url}/lessons/start-return/chat/", learner.form(message="Help")
        with learner.http.stream("POST", url, data=question) as reply:
            lines = reply.iter_lines()
            assert "Thinking" in next(lines)
            assert learner.usage()["used"] == 1
            web.process.kill()
            web.process.wait()
    eventually(lambda: learner.usage()["used"] == 0)
    assert work.lost_nothing()


def test_a_worker_clears_sessions_that_have_ended(site):
    site.shell("Session.objects.create(session_key='ended', expire_date='2001-01-01T00:00Z')")
    eventually(lambda: "ended" not in site.query("SELECT session_key FROM django_session"))
