"""The program's files in its folder, and as the modules that it imports."""

import sys
import types
from collections.abc import Iterator, Mapping
from importlib.machinery import FrozenImporter
from pathlib import Path

from lessons.lab.values.program import MAIN, importable_names


class ProgramFiles:
    def __init__(self, folder: Path, own: Mapping[str, str], given: Mapping[str, str]) -> None:
        self.folder = folder
        self.own = own
        self._all = {**given, **own}
        self._hidden: dict[str, types.ModuleType] = {}

    def install(self) -> types.ModuleType:
        """Returns the module that `main.py` is to run as."""
        for name, text in self._all.items():
            path = self.folder / name
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        sys.path.insert(0, str(self.folder))
        sys.dont_write_bytecode = True
        has_modules = len(self._all) > 1
        if has_modules:
            self._hide_libraries()
        main = self._module_class() if has_modules else types.ModuleType
        program = sys.modules["__main__"] = main("__main__")
        program.__file__ = str(self.folder / MAIN)
        return program

    def name_of(self, filename: str | None) -> str | None:
        """Which of them a frame is in, if any."""
        name = (filename or "").removeprefix(f"{self.folder}/")
        return name if name in self._all else None

    def restore_libraries(self) -> None:
        sys.modules.update(self._hidden)

    def _hide_libraries(self) -> None:
        """A new interpreter would import the program's `openai.py`. This one has the library."""
        names = {
            name
            for name in importable_names(self._all)
            if name not in (*sys.builtin_module_names, "__main__")
            and not FrozenImporter.find_spec(name)
        }
        if names & sys.modules.keys():
            for name in [name for name in sys.modules if name.partition(".")[0] in names]:
                self._hidden[name] = sys.modules.pop(name)

    def _modules(self) -> Iterator[types.ModuleType]:
        for path in self._all:
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            module = sys.modules.get(name)
            if module and self.name_of(getattr(module, "__file__", None)) == path:
                yield module

    def _module_class(self) -> type[types.ModuleType]:
        modules = self._modules

        class WholeProgram(types.ModuleType):
            """To a check, a name at the top level of any of the files is the program's."""

            def __getattribute__(self, name: str) -> object:
                found = super().__getattribute__(name)
                # After `import tools`, a check that asks for `tools` wants the list in that file.
                is_own = isinstance(found, types.ModuleType) and found in modules()
                return vars(found).get(name, found) if is_own else found

            def __getattr__(self, name: str) -> object:
                for module in [] if name.startswith("__") else modules():
                    if name in vars(module):
                        return vars(module)[name]
                raise AttributeError(f"module '__main__' has no attribute '{name}'")

            def __setattr__(self, name: str, value: object) -> None:
                if not name.startswith("__") and hasattr(self, name):
                    old = getattr(self, name)
                    for module in modules():
                        if name in vars(module) and vars(module)[name] is old:
                            vars(module)[name] = value
                    if vars(self).get(name, old) is not old:
                        return  # Here the name is that of the file.
                super().__setattr__(name, value)

        return WholeProgram
