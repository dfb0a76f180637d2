import signal
import socket
import subprocess
import sys

import httpx2
import psutil
import pytest

from tests.support.contract import NINE_LINES
from tests.support.site import MANAGE, Site, manage
from tests.support.waiting import eventually


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_main_job_over_http(site, start_return):
    learner = site.learner()
    assert learner.run(start_return.starter.main)["verdict"] == "failed"
    report = learner.run(start_return.solution.main.replace("\n", "\r\n"))
    assert (report["verdict"], report["message"], report["output"]) == ("passed", "", NINE_LINES)
    assert [step["kind"] for step in report["trace"]] == [
        *("request", "reply", "tool_call", "tool_result"),
        *("request", "reply", "tool_call", "shop_change", "tool_result"),
        *("request", "reply"),
    ]


def test_a_first_start_says_how_to_make_a_staff_account(tmp_path):
    with Site(tmp_path, "--no-worker", from_nothing=True) as site:
        assert "manage.py createsuperuser" in site.log
        assert httpx2.get(f"{site.url}/lessons/start-return/").status_code == 200


def test_static_files_are_compressed_and_cached_for_good(site):
    page = httpx2.get(f"{site.url}/lessons/start-return/").text
    bundle = page.partition('<script type="module" src="')[2].partition('"')[0]
    response = httpx2.get(site.url + bundle, headers={"Accept-Encoding": "gzip"})
    assert response.headers["Content-Encoding"] == "gzip"
    assert "immutable" in response.headers["Cache-Control"]
    assert "CodeMirror" in response.text


def test_doctor_finds_a_running_site_sound(site):
    result = site.manage("doctor")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("ok ") == 5


def test_doctor_says_how_to_mend_a_site_that_never_started(tmp_path):
    result = manage("doctor", DATA_DIR=str(tmp_path), TUTOR_MODEL="nobody:nothing")
    assert result.returncode == 1
    assert "FAIL  database: It is not up to date" in result.stdout
    assert "Check TUTOR_MODEL" in result.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_serve_stops_all_that_it_started(tmp_path, stop):
    with Site(tmp_path, WEB_PROCESSES="2") as site:
        processes = site.descendants()
        assert len(processes) >= 4
        site.process.send_signal(stop)
        assert site.process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
        eventually(lambda: all(map(has_ended, processes)))
        assert "Traceback" not in site.log


def test_a_further_web_process_serves_the_same_port_and_is_started_again(tmp_path):
    with Site(tmp_path, "--no-worker", WEB_PROCESSES="2") as site:
        learner, first = site.learner(), psutil.Process(site.process.pid)
        [second] = eventually(first.children)
        second.kill()
        eventually(lambda: set(first.children()) - {second})
        first.suspend()
        try:
            assert learner.usage()["plan"] == "free"
        finally:
            first.resume()


@pytest.mark.parametrize("stage", ["django.conf", "allauth", "Starting Agent Tutor", "sandbox"])
def test_ctrl_c_during_start_up_is_quiet(tmp_path, stage):
    site = Site(tmp_path, command=(sys.executable, "-X", "importtime", MANAGE[1]))
    process = site.spawn("serve")
    if stage == "sandbox":
        eventually(lambda: len(psutil.Process(process.pid).children(recursive=True)) > 1)
    else:
        eventually(lambda: stage in site.log)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) in (0, -signal.SIGINT)
    assert "Traceback" not in site.log


def test_a_signal_that_lands_in_a_finalizer_still_ends_the_process():
    code = """
import signal, time, weakref
from tutor.operating.processes import exit_on_signals
exit_on_signals()
weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
time.sleep(30)
raise RuntimeError
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_commands_on_a_site_that_never_started(tmp_path):
    data = {"DATA_DIR": str(tmp_path)}
    [line] = manage("set_plan", "a@example.com", "pro", **data).stderr.splitlines()
    assert "Start the site once" in line
    assert "add    tool-use/start-return" in manage("load_course", **data).stdout
    assert "already exists" not in manage("migrate", **data).stdout


def test_a_port_in_use_gives_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = manage("serve", DATA_DIR=str(tmp_path), PORT=str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "already in use" in result.stderr


def test_one_learners_slow_runs_do_not_hold_up_the_class(site, start_return):
    slow, other = site.learner(), site.learner()
    waiting = [slow.submit("import time; time.sleep(1)") for _ in range(12)]
    assert other.run(start_return.solution.main)["verdict"] == "passed"
    assert site.states_of(waiting[-1]) == ["queued"]


def test_static_files_get_gzip_alone_though_brotli_is_installed(tmp_path):
    (tmp_path / "brotli.py").write_text("compress = decompress = lambda data: b''")
    result = manage("collectstatic", "--noinput", DATA_DIR=str(tmp_path), PYTHONPATH=str(tmp_path))
    assert result.returncode == 0, result.stderr
    assert {path.suffix for path in tmp_path.rglob("*")} & {".gz", ".br"} == {".gz"}
