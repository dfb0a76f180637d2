"""The broker is only a wake-up call."""

import signal
import subprocess

import pytest

from tests.faults.learner_at_work import LearnerAtWork
from tests.support.programs import need
from tests.support.services import Redis, free_port
from tests.support.site import Site, manage, reply_text
from tests.support.waiting import eventually


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis


def test_with_redis_paused_runs_drafts_and_chat_go_on(tmp_path, redis, start_return):
    with Site(tmp_path, DATABASE_URL="", REDIS_URL=redis.new_database()) as site:
        work = LearnerAtWork(site, start_return.solution.main)
        work.press_run()
        redis.process.send_signal(signal.SIGSTOP)
        try:
            for _ in range(5):
                work.press_run()
            assert reply_text(work.learner.ask("Help").text)
            assert work.lost_nothing()
            eventually(lambda: "The broker is away" in site.log)
            site.process.terminate()
            assert site.process.wait(60) == 0
        finally:
            redis.process.send_signal(signal.SIGCONT)


def test_a_worker_that_starts_while_redis_is_down_grades_and_stops(tmp_path, redis, start_return):
    with Site(tmp_path, "--no-worker", DATABASE_URL="", REDIS_URL=redis.new_database()) as site:
        slow, quick = site.learner(), site.learner()
        redis.stop()
        held = slow.submit("import time; time.sleep(9)")
        worker = site.spawn("worker")
        eventually(lambda: site.states_of(held) == ["running"])
        assert quick.run(start_return.solution.main)["verdict"] == "passed"
        assert site.states_of(held) == ["running"]
        worker.terminate()
        assert worker.wait(60) == 0
        assert (site.states_of(held), site.query("SELECT name FROM runs_worker")) == (["done"], [])


def test_rediss_verifies_the_certificate_and_its_name(tmp_path):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    make = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    make += ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *make], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-auth-clients", "no"]

    def is_accepted(host, query=""):
        url = f"rediss://{host}:{port}/0{query}"
        return "ok    broker" in manage("doctor", DATA_DIR=str(tmp_path), REDIS_URL=url).stdout

    with Redis(*tls, "--tls-cert-file", certificate, "--tls-key-file", key):
        assert not is_accepted("localhost")
        assert not is_accepted("127.0.0.1", f"?ssl_ca_certs={certificate}")
        assert is_accepted("localhost", f"?ssl_ca_certs={certificate}")
