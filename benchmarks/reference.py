"""The two references. Both talk to the same practice model, served from this process."""

import json
import os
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

    return _in_fresh_folder(lesson, run)


def baseline(lesson: LessonSource) -> Timed:
    """A cold interpreter under bubblewrap, with its libraries' bytecode compiled."""
    if not (bubblewrap := shutil.which("bwrap")):
        sys.exit("The baseline needs bubblewrap: sudo apt install bubblewrap")

    def run(folder: Path, addresses: dict[str, str]) -> None:
        sandbox = [bubblewrap, "--ro-bind", "/", "/", "--dev", "/dev", "--bind", folder, folder]
        subprocess.run(
            [
                *sandbox,
                "--unshare-all",
                "--share-net",
                "--chdir",
                folder,
                sys.executable,
                "main.py",
            ],
            env={**ENVIRONMENT, **addresses},
            stdout=subprocess.DEVNULL,
            check=True,
        )

    return _in_fresh_folder(lesson, run)


def _in_fresh_folder(lesson: LessonSource, run: Callable[[Path, dict[str, str]], None]) -> Timed:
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
            return timed(lambda: run(folder, addresses))()

    return measure
