"""Runs the `unittest` tests among some files, in a process as isolated as a learner's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from lessons.lab.examiner import stops
from lessons.lab.examiner.clock import Clock
from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.http import HttpRequest
from lessons.lab.examiner.places import Places
from lessons.lab.examiner.supervisor import Supervisor
from lessons.lab.examiner.worlds.service import Response
from lessons.lab.values import probes
from lessons.lab.values.order import Order
from lessons.lab.values.program import Program
from lessons.lab.values.tests import FailedTest, TestRun
from lessons.sandbox.config import MIB
from lessons.sandbox.server import Cell

_MOST_RUNS = 64
_SECONDS = 1
_MOST_CHARS = MIB // 4
_EMPTY = Program.of("")


class TestRunner:
    """One run's. The same files give the same result, so they are tested once."""

    __test__ = False

    def __init__(self, cell: Cell, clock: Clock) -> None:
        self._cell = replace(cell, limits=cell.limits.model_copy(update={"wall_seconds": _SECONDS}))
        self._clock = clock
        self._results: dict[frozenset[tuple[str, str]], TestRun] = {}

    def __call__(self, files: Mapping[str, str]) -> TestRun:
        if (key := frozenset(files.items())) not in self._results:
            if len(self._results) >= _MOST_RUNS:
                raise stops.test_runs(_MOST_RUNS)
            self._results[key] = self._run(files)
        return self._results[key]

    def _run(self, files: Mapping[str, str]) -> TestRun:
        if sum(map(len, files.values())) > _MOST_CHARS:
            return _broken(f"The files are over {_MOST_CHARS:,} characters.")
        clock = Clock(self._cell, is_live=False)
        supervisor = Supervisor(self._cell, clock, _refuse, Places(_EMPTY))
        try:
            supervisor.ask(Order(program=dict(_EMPTY)).model_dump())
            request = {"probe": probes.pack(_test), "args": [dict(files)], "kwargs": {}}
            return TestRun.model_validate(supervisor.ask(request).get("value"))
        except Failure as failure:
            return _broken(failure.message.replace("Your program", "The test run"))
        except ValidationError:
            return _broken("The test run ended before its tests did.")
        finally:
            supervisor.end()
            self._clock.charged += clock.charged


def _broken(message: str) -> TestRun:
    return TestRun(failures=[FailedTest(test="all tests", message=message)])


def _refuse(request: HttpRequest) -> Response:
    return Response({"error": "Tests can reach no model and no service."}, 403)


def _test(program: object, files: dict[str, str]) -> dict[str, object]:
    import importlib
    import os
    import sys
    import traceback
    import unittest
    from pathlib import Path

    root = Path("tested").resolve()
    root.mkdir()
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        # The warm server may have imported a library of the same name.
        sys.modules.pop(name.partition("/")[0].removesuffix(".py"), None)
    os.chdir(root)
    sys.path.insert(0, str(root))
    result: Any = unittest.TestResult()
    for path in sorted(root.rglob("test*.py")):
        name = ".".join(path.relative_to(root).with_suffix("").parts)
        try:
            unittest.TestLoader().loadTestsFromModule(importlib.import_module(name)).run(result)
        except Exception as error:  # noqa: BLE001 - a file that cannot be imported has failed
            result.errors.append((name, "".join(traceback.format_exception_only(error))))
    failures = [
        {
            "test": (test if isinstance(test, str) else test.id())[:200],
            "message": text.replace(f"{root}/", "")[-1000:],
        }
        for test, text in [*result.failures, *result.errors][:20]
    ]
    return {"ran": result.testsRun, "skipped": len(result.skipped), "failures": failures}
