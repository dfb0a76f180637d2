"""Which tests are slow, and how the tests are shared out among pytest-xdist's workers."""

import gc
import inspect
import os
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from lessons.lab.worker.grader import Grader

_STARTERS = (subprocess, subprocess.Popen, subprocess.run, subprocess.check_output, Grader)
_MOST_WORKERS = 8


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    paths = {Path(argument.partition("::")[0]) for argument in config.args}
    if len(paths) == 1 and paths.pop().is_file():
        return 0  # Most files are done before workers would have started.
    # More than the cores, because many tests wait for a timeout.
    return min(2 * len(os.sched_getaffinity(0)), _MOST_WORKERS)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        functions = [item.function, *(fixture.func for fixture in _fixtures(item))]
        if "browser" in item.fixturenames or any(map(_is_slow, functions)):
            item.add_marker("slow")
    yield  # `-m` deselects here.
    groups = defaultdict(list)
    for place, item in enumerate(items):
        name = _group(item, place)
        item.add_marker(pytest.mark.xdist_group(name))
        groups[name].append(item)
    items[:] = [item for group in sorted(groups.values(), key=_turn) for item in group]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported here stays, so the garbage collector need never scan it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def _fixtures(item):
    """All but `_prepared_database`, which every test has and which only a site sets going."""
    definitions = item._fixtureinfo.name2fixturedefs
    return [each[-1] for name, each in definitions.items() if name != "_prepared_database"]


@cache
def _is_slow(function):
    """Whether it starts a process or loads a course, itself or through the tests' other code."""
    seen, waiting = set(), [function]
    while waiting:
        thing = waiting.pop()
        if any(thing is starter for starter in _STARTERS):
            return True
        if id(thing) in seen or not str(getattr(thing, "__module__", "")).startswith("tests."):
            continue
        seen.add(id(thing))
        if inspect.isclass(thing):
            waiting += [*vars(thing).values(), *thing.__bases__]
        elif inspect.isfunction(thing := inspect.unwrap(thing)):
            if "load_course" in thing.__code__.co_consts:
                return True
            waiting += map(thing.__globals__.get, _names(thing.__code__))
    return False


def _names(code):
    inner = [name for each in code.co_consts if inspect.iscode(each) for name in _names(each)]
    return [*code.co_names, *inner]


def _group(item, place):
    """Tests of one group go to one worker, so that what they share is started once."""
    file = item.nodeid.partition("::")[0]
    if _commits(item):
        return "commits"
    if "browser" in item.fixturenames:
        return file  # Too many to give to one worker.
    for fixture in _fixtures(item):
        # Too many tests use the grader, so each worker has its own.
        is_shared = fixture.scope in ("package", "session") and fixture.argname != "grader"
        if is_shared and _is_slow(fixture.func):
            which = item.callspec.params[fixture.argname] if fixture.params else ""
            return f"{fixture.argname} {which}"
    if any(fixture.scope == "module" for fixture in _fixtures(item)):
        return f"{file} with its fixtures"
    return f"{file} {place}" if item.get_closest_marker("slow") else file


def _commits(item):
    mark = item.get_closest_marker("django_db")
    return "transactional_db" in item.fixturenames or bool(mark and mark.kwargs.get("transaction"))


def _turn(group):
    """Long groups go first, so that no worker is left with one when the others have finished."""
    if _commits(group[0]):
        return 3  # These empty the tables, which other tests expect as migrated.
    if not group[0].get_closest_marker("slow"):
        return 2
    return 0 if len(group) > 1 else 1
