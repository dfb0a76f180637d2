"""The text files in a program's folder, other than the program's own."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.disk import read_in, walk, write_file
from lessons.lab.examiner.worlds.excerpts import shown_file
from lessons.lab.examiner.worlds.part import LISTED, Folders
from lessons.lab.values.changes import FilesChangeStep, ShownFile
from lessons.lab.values.program import ProgramError, file_name, require_distinct
from lessons.lab.values.views import FilesView
from lessons.sandbox.config import KIB, MIB

_MOST_NEW_FILES = 1000
_DEPTH = 10
_SHOWN_FILES = 100
_SHOWN_CHARS = 64 * KIB


@dataclass(frozen=True)
class FileChange:
    name: str
    before: str | None
    after: str | None


class Files(Mapping[str, str]):
    """Each file's text at one moment, by its path."""

    def __init__(self, content: Mapping[str, bytes]) -> None:
        self.content = content

    def __getitem__(self, name: str) -> str:
        return self.content[name].decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.content))

    def __len__(self) -> int:
        return len(self.content)

    def under(self, folder: str) -> dict[str, str]:
        """Those in it, by their paths from there."""
        prefix = f"{posixpath.normpath(folder)}/".removeprefix("./")
        return {name.removeprefix(prefix): self[name] for name in self if name.startswith(prefix)}

    def changes_since(self, earlier: "Files") -> list[FileChange]:
        names = self.names_changed_since(earlier)
        return [FileChange(name, earlier.get(name), self.get(name)) for name in names]

    def steps_since(self, earlier: "Files", budget: TextBudget) -> Iterator[FilesChangeStep]:
        if names := self.names_changed_since(earlier):
            shown = [self.shown(name, earlier, budget) for name in names[:LISTED]]
            yield FilesChangeStep(files=shown, left_out=len(names) - len(shown))

    def names_changed_since(self, earlier: "Files") -> list[str]:
        now, then = self.content, earlier.content
        return sorted(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))

    def shown(self, name: str, earlier: "Files", budget: TextBudget) -> ShownFile:
        return shown_file(name, earlier.content.get(name), self.content.get(name), budget)


class FilesPart:
    """The lesson's files, and any that the checks hide."""

    def __init__(self, files: Mapping[str, str], others: Collection[str], most_mib: int) -> None:
        """`others` are the paths in the folder that are no part of this."""
        self._initial = Files({name: text.encode() for name, text in files.items()})
        self._others = others
        self._most_mib = most_mib
        self._hidden: set[str] = set()

    def hide(self, name: str, text: str) -> None:
        name = file_name(name)
        try:
            require_distinct([*self._others, name])
        except ProgramError:
            raise Failure(
                f"This lesson needs the name {name} for a file of its own.",
                "Rename your file or folder of that name.",
            ) from None
        self._hidden.add(name)
        self._initial = Files({**self._initial.content, name: text.encode()})

    def initial(self) -> Files:
        return self._initial

    def build(self, folders: Folders) -> Callable[[], Files]:
        for name, data in self._initial.content.items():
            write_file(folders.program, name, data)
        last = self._initial

        def look() -> Files:
            nonlocal last
            try:
                content = dict(self._read(folders.program, last.content))
            except (OSError, MemoryError) as error:
                reason = error.strerror if isinstance(error, OSError) else "they are too large"
                raise Failure(
                    f"The check cannot read the files that your program left ({reason}).",
                    "Look for a loop that keeps making files, or for a link or a pipe among them.",
                ) from error
            last = last if content == last.content else Files(content)
            return last

        return look

    def view(self, after: Files, said: str, tried: Sequence[Files]) -> FilesView:
        """A hidden file is shown only if it changed, or if the message names it."""
        changes = after.names_changed_since(self._initial)
        unseen = {name for name in self._hidden if name not in said}
        plain = sorted(after.keys() - {*changes, *unseen})
        plain.sort(key=lambda name: name not in said)
        budget = TextBudget(_SHOWN_CHARS)
        names = [*changes, *plain][:_SHOWN_FILES]
        shown = [after.shown(name, self._initial, budget) for name in names]
        return FilesView(files=shown, left_out=len(changes) + len(plain) - len(shown))

    def _read(self, folder: Path, known: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        room = self._most_mib * MIB  # A file with holes is larger than the room that it takes.
        most = len(self._initial) + len(self._others) + _MOST_NEW_FILES
        for path, name, its_folder in walk(folder, most, _DEPTH):
            if path in self._others:
                continue
            data = read_in(its_folder, name, room + 1)
            if (room := room - len(data)) < 0:
                raise OSError(0, f"they are over {self._most_mib} MiB")
            path = path.encode(errors="replace").decode()
            yield path, known[path] if known.get(path) == data else data
