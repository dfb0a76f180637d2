"""A file of the learner's that has a library's name, and is imported in its place."""

import re
import site
import sys
from importlib.machinery import PathFinder

from lessons.lab.values.crashes import Crash
from lessons.lab.values.program import MAIN, Program, importable_names
from lessons.lab.values.report import Remark

_IMPORT_FAULTS = {"AttributeError", "ImportError", "ModuleNotFoundError"}


def behind(crash: Crash, program: Program) -> tuple[str, str] | None:
    """What happened and what to try, if such a file is why it crashed."""
    for library, file in _hidden_by(program).items():
        if _caused(library, crash):
            return (
                f"your file `{file}` hides the library `{library}`: `import {library}` can mean "
                "only one of them",
                "Give your file another name, and import it by that.",
            )
    return None


def remarks(program: Program, crash: Crash | None) -> list[Remark]:
    """On those that the crash's own message does not name."""
    return [
        Remark(
            message=f"Your file `{file}` has the name of the library `{library}`, and Python can "
            "import only one of them. Rename it.",
            file=file,
        )
        for library, file in _hidden_by(program).items()
        if not (crash and _caused(library, crash))
    ]


def _caused(library: str, crash: Crash) -> bool:
    is_named = re.search(rf"(module|from|named) '{library}['.]", crash.message)
    return bool(is_named and _IMPORT_FAULTS & set(crash.kinds))


def _hidden_by(program: Program) -> dict[str, str]:
    names = importable_names(program.keys() - {MAIN})
    return {name: names[name] for name in sorted(names) if _is_a_library(name)}


def _is_a_library(name: str) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    spec = PathFinder.find_spec(name, folders)
    return name in sys.stdlib_module_names or bool(spec and spec.origin)
