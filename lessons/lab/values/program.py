"""A program is a set of text files, and starts at `main.py`."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from lessons.sandbox.config import KIB, Limits

MAIN = "main.py"
_MODULE_PATH = re.compile(r"(\w+)(?:/__init__)?\.py")
# frontend/files/names.js has these rules too, so that the editor can refuse a name at once.
_NAME_BYTES = 120
_DEPTH = 5
_PART = re.compile(r"\w(?:[\w .,'()+-]*[\w)])?")
_RESERVED = re.compile(r"__pycache__|(?i:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\..*)?")


class ProgramError(ValueError):
    """Says what to mend, to whoever wrote the program."""


class TooLarge(ProgramError):
    def __init__(self, limits: Limits) -> None:
        super().__init__(
            f"Your program is over the size limit of {limits.program_kib} KiB. Make it shorter."
        )


class TooManyFiles(ProgramError):
    def __init__(self, limits: Limits) -> None:
        super().__init__(f"Your program is over the limit of {limits.program_files} files.")


@dataclass(frozen=True)
class Place:
    file: str
    line: int


class Program(Mapping[str, str]):
    """Each file's text by its path: `main.py` first, and then in the order of their names."""

    def __init__(self, files: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
        pairs = files.items() if isinstance(files, Mapping) else files
        tidied = [(file_name(name), tidy(text)) for name, text in pairs]
        require_distinct(name for name, _ in tidied)
        self._files = dict(sorted(tidied, key=lambda pair: (pair[0] != MAIN, pair[0])))
        if MAIN not in self._files:
            near = [name for name in self._files if PurePosixPath(name.lower()).name == MAIN]
            advice = f" Rename {near[0]}." if near else ""
            raise ProgramError(f"A program starts at {MAIN}, and this one has none.{advice}")

    @classmethod
    def of(cls, code: str) -> "Program":
        return cls({MAIN: code})

    @classmethod
    def from_stored(cls, text: str) -> "Program":
        """It was checked when it was made, and stays readable if the rules are made stricter."""
        program = cls.__new__(cls)
        program._files = json.loads(text)
        return program

    def __getitem__(self, name: str) -> str:
        return self._files[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __hash__(self) -> int:
        return hash(tuple(self._files.items()))

    def __repr__(self) -> str:
        return f"Program({self._files!r})"

    @property
    def main(self) -> str:
        return self._files[MAIN]

    @property
    def python(self) -> dict[str, str]:
        return {name: text for name, text in self.items() if name.endswith(".py")}

    @property
    def as_one_file(self) -> str:
        """For reading, not for running."""
        return "\n".join(self.python.values())

    @property
    def is_blank(self) -> bool:
        return not any(text.strip() for text in self.values())

    def to_json(self) -> str:
        return json.dumps(self._files, ensure_ascii=False, separators=(",", ":"))

    def as_fields(self) -> dict[str, object]:
        """For JSON that scripts read. Those written for 0.1 know only `code`."""
        return {"code": self.main, "files": dict(self)}

    def require_within(self, limits: Limits) -> None:
        """Not a part of making one: what was stored stays readable if a limit is lowered."""
        if len(self) > limits.program_files:
            raise TooManyFiles(limits)
        if sum(len(text.encode()) for text in self.values()) > limits.program_kib * KIB:
            raise TooLarge(limits)


def tidy(text: str) -> str:
    """As Python would read it from a file."""
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return lines.encode(errors="replace").decode()


def file_name(typed: str) -> str:
    """A path that is safe in any folder, a downloaded one included."""
    name = unicodedata.normalize("NFC", typed.strip()).removeprefix("./")
    parts, shown = name.split("/"), f"“{tidy(name)[:60]}”"
    if not name:
        raise ProgramError("A file needs a name.")
    if re.match(r"[/\\~]|[A-Za-z]:", name) or ".." in re.split(r"[/\\]", name):
        raise ProgramError(f"{shown} leads outside the program's folder.")
    if len(name.encode(errors="replace")) > _NAME_BYTES or len(parts) > _DEPTH:
        raise ProgramError(
            f"{shown} is too long. A name has up to {_NAME_BYTES} plain letters, "
            f"and {_DEPTH - 1} folders."
        )
    if reserved := next(filter(_RESERVED.fullmatch, parts), None):
        raise ProgramError(
            f"“{reserved}” is reserved, by Python or by Windows. Choose another name."
        )
    # In many scripts a letter carries marks, which `\w` leaves out.
    unmarked = "".join("_" if unicodedata.category(each)[0] == "M" else each for each in name)
    if not all(map(_PART.fullmatch, unmarked.split("/"))):
        raise ProgramError(
            f"{shown} is not a file's name. Begin with a letter, use letters, digits, _, - and "
            "dots, and put / after a folder."
        )
    return name


def require_distinct(names: Iterable[str]) -> None:
    """Windows and macOS take no notice of case."""
    taken: dict[str, str] = {}
    for name in names:
        folders = [f"{folder}/" for folder in PurePosixPath(name).parents[:-1]]
        for path in (*folders, name):
            key = path.rstrip("/").casefold()
            if key not in taken:
                taken[key] = path
            elif taken[key] == name:
                raise ProgramError(f"Two files are named {name}.")
            elif taken[key] != path:
                raise ProgramError(f"{taken[key]} and {path} are the same name on some computers.")


def importable_names(paths: Iterable[str]) -> dict[str, str]:
    """The top-level modules and packages among these files, each with the file that makes it."""
    matches = (_MODULE_PATH.fullmatch(path) for path in paths)
    return {found[1]: found[0] for found in matches if found}
