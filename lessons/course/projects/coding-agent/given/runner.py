"""Runs a repository's tests.

Where TESTS_URL is set, that service runs them in isolation. Anywhere else they run in a subprocess
on your own machine, with your files and your network, and so does all code that a model wrote.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS = 30


class RunnerError(Exception):
    """The tests could not be run, so nothing is known about them."""


def run_tests(folder):
    """A dictionary with `passed`, `ran`, `skipped` and `failures`."""
    url = os.environ.get("TESTS_URL")
    try:
        return _ask_the_service(url, folder) if url else _run_in_a_subprocess(folder)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise RunnerError("The tests could not be run.") from error


def _ask_the_service(url, folder):
    body = json.dumps({"folder": Path(os.path.relpath(folder, HERE)).as_posix()}).encode()
    request = urllib.request.Request(f"{url}/runs", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=SECONDS) as response:
        return json.load(response)


def _run_in_a_subprocess(folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy, result = Path(scratch, "repository"), Path(scratch, "result.json")
        left_out = shutil.ignore_patterns(".*", "__pycache__")
        shutil.copytree(folder, copy, symlinks=True, ignore=left_out)
        subprocess.run(
            [sys.executable, "-I", HERE / "runner.py", result],
            cwd=copy,
            # Your API keys are among the variables that are left out.
            env={name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=SECONDS,
        )
        return json.loads(result.read_text())


def _test_this_folder():
    sys.path.insert(0, str(root := Path.cwd()))
    result, failures = unittest.TestResult(), []
    for path in sorted(Path().rglob("test*.py")):
        name = ".".join(path.with_suffix("").parts)
        try:
            unittest.TestLoader().loadTestsFromModule(importlib.import_module(name)).run(result)
        except Exception as error:  # noqa: BLE001 - a file that cannot be imported has failed
            failures.append((name, f"{type(error).__name__}: {error}"))
    failures += [(test.id(), text) for test, text in result.failures + result.errors]
    return {
        "passed": result.testsRun > len(result.skipped) and not failures,
        "ran": result.testsRun,
        "skipped": len(result.skipped),
        "failures": [
            {"test": test, "message": text.replace(f"{root}{os.sep}", "")[-1000:]}
            for test, text in failures[:20]
        ],
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(_test_this_folder()))
