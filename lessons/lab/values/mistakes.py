"""Known mistakes: wrong programs, each with the words that its message must contain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lessons.lab.values.manifests import LessonError, Text, line_of, parse_toml
from lessons.lab.values.program import MAIN, Program, ProgramError

MISTAKES_FILE = "mistakes.toml"


class EditError(Exception):
    """An edit does not fit the program."""


class Edit(BaseModel):
    """With nothing to find, it adds a file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    file: Text = MAIN
    find: Text = ""
    replace: Text


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    expect: Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1)]
    edits: list[Edit] = Field(min_length=1)


@dataclass(frozen=True)
class Mistake:
    name: str
    program: Program
    expected: str
    # Why its edits do not fit the solution, which then stands in as its program.
    fault: str = ""


def edited(program: Program, edits: Sequence[Edit]) -> Program:
    """Each edit meets the text as the one before it left it."""
    files = dict(program)
    for number, edit in enumerate(edits, 1):
        text = files.get(edit.file)
        if text is None and not edit.find:
            files[edit.file] = edit.replace
        elif text is None:
            raise EditError(f"Edit {number} names {edit.file}, and the solution has no such file.")
        elif not edit.find:
            raise EditError(f"Edit {number} needs a `find`: the text to replace in {edit.file}.")
        elif (first := text.find(edit.find)) < 0 or first != text.rfind(edit.find):
            found = "no longer matches" if first < 0 else "matches more than once in"
            raise EditError(f"Edit {number} {found} {edit.file}. It looks for:\n{edit.find}")
        else:
            files[edit.file] = text.replace(edit.find, edit.replace)
    try:
        return Program(files)
    except ProgramError as error:
        raise EditError(str(error)) from error


def from_edits(text: str, solution: Program) -> Iterator[Mistake]:
    for key, entry in parse_entries(text).items():
        name = f"{MISTAKES_FILE} [{key}]"
        try:
            yield Mistake(name, edited(solution, entry.edits), entry.expect)
        except EditError as error:
            yield Mistake(name, solution, entry.expect, str(error))


def parse_entries(text: str) -> dict[str, _Entry]:
    entries = {}
    for key, table in parse_toml(MISTAKES_FILE, text).items():
        try:
            entries[key] = _Entry.model_validate(table)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"{p}: " if isinstance(p, str) else f"{p + 1}: " for p in fault["loc"])
            reason = fault["msg"] if place else "put its name in [brackets], above `expect`"
            raise LessonError(
                f"{MISTAKES_FILE}: {line_of(key, text)}[{key}]: {place}{reason}"
            ) from error
    return entries


def from_whole_program(name: str, program: Program) -> Mistake:
    if not (found := re.match(r"\s*#\s*expect:[ \t]*(\S.*)", program.main, re.IGNORECASE)):
        raise LessonError(f"{name}: line 1 must be `# expect: ` and words of its message")
    return Mistake(name, program, found[1].strip())
