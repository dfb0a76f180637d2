"""A lesson as a set of text files, its track's among them under `track/`."""

import base64
import marshal
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

TRACK_PREFIX = "track/"
REQUIRED_FILES = ("lesson.toml", "lesson.md", "starter.py", "solution.py", "checks.py", "model.py")

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class LessonError(Exception):
    """A lesson's files are at fault. The message names the file."""


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: Title
    summary: str = ""
    order: int = Field(default=0, ge=0, le=100_000)


class TrackManifest(_Manifest):
    format: Literal[1] = 1


class LessonLimits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model_calls: int | None = Field(default=None, ge=1, le=500)


class LessonManifest(_Manifest):
    hints: list[str] = []
    # Messages to suggest to a learner who talks to their agent. None means that they cannot.
    messages: list[str] = []
    keeps: list[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]] = Field([], max_length=8)
    limits: LessonLimits = LessonLimits()


M = TypeVar("M", bound=_Manifest)


def parse_manifest(kind: type[M], name: str, text: str) -> M:
    try:
        return kind.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise LessonError(f"{name}: {error}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise LessonError(f"{name}: {key}: {fault['msg']}") from error


@dataclass(frozen=True)
class Mistake:
    """A wrong program. Its first line is `# expect: ` and words that its message must contain."""

    name: str
    code: str
    expected: str


@dataclass(frozen=True)
class LessonSource:
    files: Mapping[str, str]

    @classmethod
    def of(cls, own: Mapping[str, str], track: Mapping[str, str]) -> "LessonSource":
        return cls({**own, **{TRACK_PREFIX + name: text for name, text in track.items()}})

    def validate(self) -> None:
        for name in REQUIRED_FILES:
            if name not in self.files:
                raise LessonError(f"{name}: the file is missing")
        _ = self.manifest, self.mistakes

    @cached_property
    def manifest(self) -> LessonManifest:
        return parse_manifest(LessonManifest, "lesson.toml", self.files["lesson.toml"])

    @property
    def own_files(self) -> dict[str, str]:
        return {n: text for n, text in self.files.items() if not n.startswith(TRACK_PREFIX)}

    @property
    def page(self) -> str:
        return self.files["lesson.md"]

    @property
    def starter(self) -> str:
        return self.files["starter.py"]

    @property
    def solution(self) -> str:
        return self.files["solution.py"]

    @property
    def shop_sql(self) -> str:
        return self.files.get("shop.sql", self.files.get(f"{TRACK_PREFIX}shop.sql", ""))

    @property
    def others(self) -> dict[str, str]:
        return self._programs_in("others/")

    @property
    def mistakes(self) -> list[Mistake]:
        mistakes = []
        for name, code in self._programs_in("mistakes/").items():
            if not (found := re.match(r"\s*#\s*expect:[ \t]*(\S.*)", code, re.IGNORECASE)):
                raise LessonError(f"{name}: line 1 must be `# expect: ` and words of its message")
            mistakes.append(Mistake(name, code, found[1].strip()))
        return mistakes

    @property
    def examiner_files(self) -> dict[str, str]:
        """What grading needs. No solution ever enters a sandbox."""
        return {
            name: text
            for name, text in self.files.items()
            if name in ("checks.py", "model.py", "shop.sql") or name.startswith(TRACK_PREFIX)
        }

    @cached_property
    def compiled(self) -> dict[str, str]:
        """Compiled once, and not run, because compiling would take a sixth of every run."""
        compiled = {}
        for name, text in self.examiner_files.items():
            # The examiner reports a file that does not compile.
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                if name.endswith(".py"):
                    code = compile(text, name, "exec", dont_inherit=True)
                    compiled[name] = base64.b64encode(marshal.dumps(code)).decode()
        return compiled

    def _programs_in(self, folder: str) -> dict[str, str]:
        return {
            name: self.files[name]
            for name in sorted(self.files)
            if name.startswith(folder) and name.endswith(".py")
        }
