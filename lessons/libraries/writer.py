"""The process that writes one library's stubs: `python -m lessons.libraries.writer NAME FILE`."""

import gzip
import importlib
import json
import os
import resource
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

import typeshed_client

from lessons.libraries.names import LIBRARY_OF, STANDARD
from lessons.libraries.stubs import stub_of

_PROCESSOR_SECONDS = 120
_NOT_FOR_IMPORT = {"__main__", "_pyinstaller", "conftest", "distutils", "f2py", "testing", "tests"}


def stubs_of(library: str) -> dict[str, str]:
    """By each module's path without its ending, such as `json/__init__` and `json/decoder`."""
    stubs = {}
    for package in (package for package, its in LIBRARY_OF.items() if its == library):
        for root, file in _standard_files(package) if package in STANDARD else _files(package):
            path = file.relative_to(root).with_suffix("")
            if _NOT_FOR_IMPORT.isdisjoint(path.parts):
                module = _imported(path) if file.suffix == ".pyi" else None
                stubs[path.as_posix()] = stub_of(file.read_text(encoding="utf-8"), module)
    return stubs


def _standard_files(package: str) -> Iterator[tuple[Path, Path]]:
    """Python's own source has no types, so these come from typeshed."""
    context = typeshed_client.get_search_context(search_path=[])
    for name, file in typeshed_client.get_all_stub_files(context):
        if name.partition(".")[0] == package:
            yield context.typeshed, file


def _files(package: str) -> Iterator[tuple[Path, Path]]:
    spec = PathFinder.find_spec(package)
    for folder in map(Path, (spec and spec.submodule_search_locations) or []):
        sources = {file.with_suffix(""): file for file in folder.rglob("*.py")}
        sources |= {file.with_suffix(""): file for file in folder.rglob("*.pyi")}
        yield from ((folder.parent, file) for file in sorted(sources.values()))


def _imported(path: Path) -> object:
    """Only the real module has the docstrings of what is written in C."""
    try:
        return importlib.import_module(".".join(path.parts).removesuffix(".__init__"))
    except (ImportError, AssertionError, ValueError):  # It is for type checkers, or for Windows.
        return None


def main(library: str, destination: str) -> None:
    os.nice(5)  # Behind the site, but not so far that a busy site never gets its stubs.
    resource.setrlimit(resource.RLIMIT_CPU, (_PROCESSOR_SECONDS, _PROCESSOR_SECONDS))
    warnings.simplefilter("ignore")
    unfinished = Path(f"{destination}.part")
    unfinished.write_bytes(gzip.compress(json.dumps(stubs_of(library)).encode(), mtime=0))
    unfinished.replace(destination)


if __name__ == "__main__":
    main(*sys.argv[1:])
