"""Loads a lesson's checks, model and services. Only ever in the sandbox: staff write this code."""

import base64
import importlib
import linecache
import marshal
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from lessons.lab.examiner.checks import Hook, Role
from lessons.lab.examiner.worlds.service import Answer
from lessons.lab.values.conversation import LessonModel

_PACKAGES = ("track", "services", "track.services")
_NOT_IN_THE_TRACK = (
    "The files that this lesson has from its track/ lack that. Add it to the track, or write it "
    "in the lesson's own file and remove the import."
)


class LessonCode:
    def __init__(
        self, files: Mapping[str, str], compiled: Mapping[str, str], services: Mapping[str, str]
    ) -> None:
        sys.meta_path.insert(0, Importer(files, compiled))
        try:
            self.model: LessonModel = importlib.import_module("model").reply
            self.answers: dict[str, Answer] = {
                name: importlib.import_module(module).answer for name, module in services.items()
            }
            members = vars(importlib.import_module("checks")).values()
        except ImportError as error:
            if (error.name or "").partition(".")[0] == "track":
                error.add_note(_NOT_IN_THE_TRACK)
            raise
        self._hooks = [member for member in members if isinstance(member, Hook)]

    @property
    def checks(self) -> list[Hook]:
        if not (checks := self.hooks("check")) and not self.hooks("requirement"):
            raise TypeError("checks.py has no @check, so every program would pass.")
        return checks

    def hooks(self, role: Role) -> list[Hook]:
        return [hook for hook in self._hooks if hook.role == role]


class Importer(MetaPathFinder, Loader):
    """Imports the lesson's modules from memory, so that no file ever holds them."""

    def __init__(self, files: Mapping[str, str], compiled: Mapping[str, str]) -> None:
        self._files = files
        self._compiled = compiled

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in _PACKAGES or _filename(name) in self._files:
            return ModuleSpec(name, self, is_package=name in _PACKAGES)
        return None

    def exec_module(self, module: ModuleType) -> None:
        filename = _filename(module.__name__)
        source = self._files.get(filename, "")
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        if packed := self._compiled.get(filename):
            code = marshal.loads(base64.b64decode(packed))
        else:
            code = compile(source, filename, "exec", dont_inherit=True)
        exec(code, vars(module))


def _filename(module: str) -> str:
    return module.replace(".", "/") + ".py"
