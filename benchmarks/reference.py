"""The two references. Both talk to the same practice model, served from this process."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.measuring import Timed, timed
from lessons.lab.examiner.worlds.disk import write_file
from lessons.lab.values.source import LessonSource
from lessons.lab.values.world import address_variable
from lessons.lab.worker.grader import ENVIRONMENT
from tests.support.lessons import serving_model_of


@contextmanager
def floor_server() -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "benchmarks.floor"]
    environment = {**ENVIRONMENT, "MALLOC_ARENA_MAX": "1"}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        server.stdout.readline()
        yield server


def floor(server: subprocess.Popen[str], lesson: LessonSource) -> Timed:
    """A fork of a server as warm as the sandbox's, with no isolation and no checks."""

    def run(folder: Path, addresses: dict[str, str]) -> None:
        assert server.stdin
        assert server.stdout
        print(json.dumps([str(folder), addresses]), file=server.stdin, flush=True)
        assert server.stdout.readline() == "done\n"

    return _in_fresh_folder(lesson, run, timed)


def baseline(lesson: LessonSource) -> Timed:
    """A cold interpreter under bubblewrap, with its libraries' bytecode compiled.

    It has no simulated clock, and really waits. So for a lesson that has one, only the
    interpreter's processor time counts.
    """
    if not (bubblewrap := shutil.which("bwrap")):
        sys.exit("The baseline needs bubblewrap: sudo apt install bubblewrap")

    def run(folder: Path, addresses: dict[str, str]) -> None:
        here = str(folder)
        sandbox = [bubblewrap, "--ro-bind", "/", "/", "--dev", "/dev", "--bind", here, here]
        # Without --as-pid-1, nothing waits for the interpreter's parent, and its time is lost.
        sandbox += ["--unshare-all", "--share-net", "--as-pid-1", "--chdir", here]
        ended = subprocess.run(
            [*sandbox, sys.executable, "main.py"],
            env={**ENVIRONMENT, **addresses},
            capture_output=True,
            text=True,
            check=False,
        )
        if ended.returncode:
            raise RuntimeError(f"The cold run of “{lesson.manifest.title}” failed:\n{ended.stderr}")

    timer = _childrens_processor_time if lesson.manifest.simulated_clock else timed
    return _in_fresh_folder(lesson, run, timer)


def _childrens_processor_time(action: Callable[[], object]) -> Timed:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (usage.ru_utime + usage.ru_stime) * 1000

    def measure() -> float:
        before = spent()
        action()
        return spent() - before

    return measure


def _in_fresh_folder(
    lesson: LessonSource,
    run: Callable[[Path, dict[str, str]], None],
    timer: Callable[[Callable[[], object]], Timed],
) -> Timed:
    def measure() -> float:
        # In memory, as the sandbox's folder is.
        with tempfile.TemporaryDirectory(dir="/dev/shm") as name, serving_model_of(lesson):
            folder = Path(name)
            for path, text in {**lesson.world.files, **lesson.given, **lesson.solution}.items():
                write_file(folder, path, text.encode())
            for path, sql in lesson.world.databases.items():
                with closing(sqlite3.connect(folder / path)) as database:
                    database.executescript(sql.text)
            services = map(address_variable, lesson.world.services)
            names = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", *services]
            addresses = {key: os.environ[key] for key in names}
            return timer(lambda: run(folder, addresses))()

    return measure
