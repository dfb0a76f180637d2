import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from django.conf import settings

from lessons.lab.values.program import Program
from lessons.lab.worker.grader import Grader
from lessons.sandbox.config import Config, Mode, SandboxError
from tests.support.contract import NINE_LINES
from tests.support.waiting import eventually

# Two spare cells of three processes. Three streams, the worker's socket, /proc and two lifelines.
AT_REST = (2 * 3, 3 + 1 + 1 + 2)


def test_runs_leave_no_process_mount_or_descriptor_behind(grader, run_program):
    def footprint():
        server = psutil.Process(grader.sandbox.pid).children()[0]
        return len(server.children(recursive=True)), server.num_fds()

    def mounts():
        server = psutil.Process(grader.sandbox.pid).children()[0]
        return [Path(f"/proc/{pid}/mounts").read_text() for pid in (server.pid, "self")]

    before = mounts()
    lingering = (
        "import threading, time; threading.Thread(target=time.sleep, args=[99], daemon=True)"
    )
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run_program, [f"{lingering}.start()", "1 / 0", "import os; os.abort()"] * 5))
    eventually(lambda: footprint() == AT_REST)
    assert mounts() == before


def test_runs_leave_no_file_behind(run_program):
    code = """
        import os
        print(os.getcwd())
        for _ in range(300):
            os.mkdir("deeper"); os.chdir("deeper"); open("file", "w").close()
    """
    folder = Path(run_program(code).output.split()[0])
    eventually(lambda: not folder.parent.exists())


@pytest.mark.parametrize("depth", [0, 1], ids=["its parent", "itself"])
def test_a_running_program_ends_with_its_warm_server(new_grader, start_return, depth):
    with new_grader() as grader, ThreadPoolExecutor() as pool:
        outer = psutil.Process(grader.sandbox.pid)
        is_long = threading.Event()
        sleeper = Program.of("import time; time.sleep(2)")
        run = pool.submit(grader.grade, start_return, sleeper, graded=False, on_long=is_long.set)
        assert is_long.wait(120)
        inside = outer.children(recursive=True)
        for process in inside[1:]:
            process.suspend()  # So that none ends by itself.
        [outer, inside[0]][depth].kill()
        eventually(lambda: not any(map(is_alive, inside)))
        assert run.result().verdict == "passed"


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_no_sandboxed_process_has_roots_powers(grader, mode):
    inside = psutil.Process(grader.sandbox.pid).children(recursive=True)
    if mode is Mode.NAMESPACES:
        assert {process.uids().real for process in inside} == {os.getuid() or 65534}
    else:
        status = Path(f"/proc/{inside[0].pid}/status").read_text()
        assert re.search(r"CapPrm:\t0+\nCapEff:\t0+\n.*NoNewPrivs:\t1", status, re.DOTALL)


@pytest.mark.parametrize("depth", [0, 1], ids=["its parent", "itself"])
def test_a_killed_warm_server_is_replaced(grader, start_return, depth):
    outer = psutil.Process(grader.sandbox.pid)
    [outer, outer.children()[0]][depth].kill()
    assert grader.grade(start_return, start_return.solution).verdict == "passed"


def test_a_warm_server_is_replaced_before_its_parent_has_noticed_its_end(grader, start_return):
    outer = psutil.Process(grader.sandbox.pid)
    [server] = outer.children()
    outer.suspend()
    server.kill()
    eventually(lambda: server.status() == psutil.STATUS_ZOMBIE)
    assert grader.grade(start_return, start_return.solution).verdict == "passed"


def test_with_the_sandbox_off_the_same_server_grades_and_tidies_up(start_return, canary):
    with Grader(settings.SANDBOX.model_copy(update={"mode": Mode.OFF})) as grader:
        assert grader.grade(start_return, start_return.solution).output == NINE_LINES
        code = f"import os; print(open({str(canary)!r}).read(), os.getcwd(), os.getpid())"
        text, folder, pid = grader.grade(
            start_return, Program.of(code), graded=False
        ).output.split()
        assert text == "canary"
        eventually(lambda: not Path(folder).exists())
    eventually(
        lambda: not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"
    )


def test_a_start_can_be_cancelled_from_another_thread():
    sandbox = Grader(Config()).larger_sandbox
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(sandbox.start)
        eventually(lambda: sandbox.pid)
        sandbox.cancel_start()
        assert isinstance(starting.exception(), SandboxError)
    assert sandbox.pid is None
