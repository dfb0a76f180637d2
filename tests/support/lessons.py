"""Lessons that a test writes, and a bundled one's model served to programs that we wrote."""

import importlib
import sys
from textwrap import dedent
from unittest.mock import patch

from lessons.lab import api  # noqa: F401 - so that loading a model does not import it afresh
from lessons.lab.examiner.lesson_code import Importer
from lessons.lab.examiner.threaded_model import practice_model
from lessons.lab.values.source import LessonSource

_NO_DEMAND = '@check\ndef runs(lab):\n    "It runs"'


def lesson_of(checks="", manifest="", services=None, files=None):
    """It has the general model. Its Python files may use all of the API."""
    code = {
        "checks.py": checks or _NO_DEMAND,
        "model.py": "reply = general_model",
        **{f"services/{name}.py": text for name, text in (services or {}).items()},
    }
    return LessonSource(
        {
            "lesson.toml": f'title = "A lesson"\n{manifest}',
            "lesson.md": "Write it.",
            "starter.py": "",
            "solution.py": "pass",
            **{name: f"from lessons.lab.api import *\n{dedent(t)}" for name, t in code.items()},
            **(files or {}),
        }
    )


def serving_model_of(lesson):
    finders = [Importer(lesson.examiner_files, {}), *sys.meta_path]
    with patch.dict(sys.modules), patch("sys.meta_path", finders):
        reply = importlib.import_module("model").reply
        modules = lesson.world.services.items()
        services = {name: importlib.import_module(module).answer for name, module in modules}
    return practice_model(reply, services)
