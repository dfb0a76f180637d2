import shutil
import sqlite3
import time
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import psutil
import pytest

from tests.faults.learner_at_work import LearnerAtWork
from tests.support.waiting import eventually


@pytest.fixture
def work(site, start_return):
    return LearnerAtWork(site, start_return.solution.main)


@contextmanager
def database_away(site):
    if site.postgres:
        site.postgres.stop()
        yield
        site.postgres.start()
    else:
        file = Path(site.settings["DATA_DIR"]) / "db.sqlite3"
        with closing(sqlite3.connect(file, timeout=60)) as other:
            other.execute("BEGIN EXCLUSIVE")
            yield


@contextmanager
def worker_paused(site):
    [worker] = psutil.Process(site.process.pid).children()
    # Paused in the middle of a write, it would keep SQLite locked.
    with nullcontext() if site.postgres else database_away(site):
        worker.suspend()
        eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
    try:
        yield
    finally:
        worker.resume()


def test_the_broker_restarted_and_emptied(site, work):
    with worker_paused(site):
        work.press_run()
        if site.redis:
            site.redis.stop()
            work.press_run()  # Accepted though nobody can be told of it.
            site.redis.start()
        else:
            messages = Path(site.settings["DATA_DIR"]) / "broker"
            eventually(lambda: any(messages.glob("*.msg")))  # It is sent after the response.
            shutil.rmtree(messages)
    assert work.lost_nothing()
    if site.redis:
        eventually(lambda: "cmdstat_brpop" in site.redis.client.info("commandstats"))
        assert site.redis.client.info("commandstats")["cmdstat_lpush"]["calls"]
    site.learner()  # Signing up needs the cache.


def test_the_database_away_for_a_few_seconds(site, work):
    work.begin_slow_run()
    with database_away(site):
        time.sleep(4)
        if site.postgres:
            page = work.learner.http.get("/", headers={"Accept": "text/html"})
            assert (page.status_code, "Saved work is safe" in page.text) == (503, True)
            assert not site.is_healthy()
    assert work.lost_nothing()
