"""A bundled lesson's practice model, served outside the sandbox to programs that we wrote."""

import importlib
import sys
from unittest.mock import patch

from lessons.lab import api  # noqa: F401 - so that loading a model does not import it afresh
from lessons.lab.examiner.lesson_code import Importer
from lessons.lab.examiner.threaded_model import practice_model


def serving_model_of(lesson):
    finders = [Importer(lesson.examiner_files, {}), *sys.meta_path]
    with patch.dict(sys.modules), patch("sys.meta_path", finders):
        reply = importlib.import_module("model").reply
    return practice_model(reply)
