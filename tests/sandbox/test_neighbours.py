"""A program is charged for its own time alone. The wall limit is shortened here."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from threading import Event

import psutil
import pytest

from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from tests.support.lessons import lesson_of
from tests.support.waiting import eventually

COMPUTE = "import time\nwhile time.process_time() < {}: pass\n"
SLOW_LOOK = """
import time
from lessons.lab.examiner.worlds.world import BuiltWorld
look, pauses = BuiltWorld.look, [2.5]
BuiltWorld.look = lambda self: time.sleep(pauses.pop() if pauses else 0) or look(self)
"""


@pytest.fixture(scope="module")
def grader(new_grader):
    with new_grader(cpu_seconds=30, wall_seconds=2) as grader:
        yield grader


def inside(grader):
    return psutil.Process(grader.sandbox.pid).children(recursive=True)


def test_waiting_for_a_core_is_not_charged(new_grader, start_return):
    core = [min(os.sched_getaffinity(0))]
    with new_grader(wall_seconds=2) as grader, ExitStack() as stack:
        for _ in range(7):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
            os.sched_setaffinity(loop.pid, core)
        eventually(lambda: len(inside(grader)) == 7)
        for process in inside(grader):
            process.cpu_affinity(core)
        code = COMPUTE.format(0.45) + start_return.solution.main
        assert grader.grade(start_return, Program.of(code)).message == ""


@pytest.mark.parametrize("manifest", ["", "simulated_clock = true"])
def test_waiting_for_permission_to_start_a_thread_is_no_sleep(grader, grade_with, manifest):
    code = """
        import threading
        has_all = threading.Event()
        for _ in range(6):
            sum(range(1_000_000))
            threading.Thread(target=lambda: print(has_all.wait(100))).start()
        has_all.set()
    """
    monitor = psutil.Process(grader.sandbox.pid)
    monitor.suspend()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(grade_with, lesson_of("", manifest=manifest), code, graded=False)
        # Together, the pauses are longer than the wall limit.
        while wait([run], 0.5).not_done:
            monitor.resume()
            wait([run], 0.01)
            monitor.suspend()
        monitor.resume()
    assert (run.result().message, run.result().output.count("True")) == ("", 6)


def test_computing_and_sleeping_add_up(run_program):
    report = run_program(COMPUTE.format(1.2) + "time.sleep(1.9)")
    assert "limit of 2 s of wall time" in report.message


def test_a_slow_model_is_not_charged(examine):
    model = """
        import time
        def reply(conversation):
            time.sleep(2.5)
            return Reply("Late.")
    """
    code = """
        import anthropic
        asked = [{"role": "user", "content": "Hello"}]
        reply = anthropic.Anthropic().messages.create(model="m", max_tokens=99, messages=asked)
        print(reply.content[0].text)
    """
    report = examine("", code, model, graded=False)
    assert (report.verdict, report.output) == ("passed", "Late.\n")


@pytest.mark.parametrize("slowness", [SLOW_LOOK, "import time\ntime.sleep(2.5)\n"])
def test_slow_checks_are_not_charged(grader, start_return, slowness):
    checks = slowness + start_return.files["checks.py"]
    lesson = LessonSource({**start_return.files, "checks.py": checks})
    assert grader.grade(lesson, start_return.solution).message == ""


def test_a_long_run_gives_way_and_a_short_one_does_not(grader, start_return):
    is_long = Event()
    grader.grade(start_return, start_return.solution, on_long=is_long.set)
    assert not is_long.is_set()
    with ThreadPoolExecutor() as pool:
        pool.submit(grader.grade, start_return, Program.of("while True: pass"), on_long=is_long.set)
        assert is_long.wait(120)
        eventually(lambda: sum(each.nice() > os.nice(0) for each in inside(grader)) == 3)


def test_a_program_that_the_machine_killed_is_run_again(grader, start_return):
    is_long = Event()
    program = Program.of(f"import time\ntime.sleep(1.5)\n{start_return.solution.main}")
    with ThreadPoolExecutor() as pool:
        run = pool.submit(grader.grade, start_return, program, on_long=is_long.set)
        assert is_long.wait(120)
        eventually(
            lambda: [p for p in inside(grader) if p.nice() > os.nice(0) and not p.children()]
        )[0].kill()
    assert run.result().verdict == "passed"
