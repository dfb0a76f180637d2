"""A lesson as a set of text files, its track's among them under `track/`."""

import base64
import marshal
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lessons.lab.values.manifests import LessonError, LessonManifest, parse_manifest
from lessons.lab.values.syntax import parse

TRACK_PREFIX = "track/"
REQUIRED_FILES = ("lesson.toml", "lesson.md", "starter.py", "solution.py", "checks.py", "model.py")


def syntax_fault(code: str) -> str:
    """Empty if there is none. The code is only parsed: it runs nowhere but in the sandbox."""
    try:
        parse(code)
    except SyntaxError as error:
        return f"line {error.lineno}: {error.msg}"
    except (ValueError, RecursionError, MemoryError):
        return "Python cannot read this"
    return ""


def shared_files(track: Mapping[str, str]) -> dict[str, str]:
    """A track's manifest is left out, so that a new title changes none of its lessons."""
    return {name: text for name, text in track.items() if name != "track.toml"}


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
        return cls({**own, **{TRACK_PREFIX + n: text for n, text in shared_files(track).items()}})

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
    def track_files(self) -> dict[str, str]:
        theirs = self.files.keys() - self.own_files.keys()
        return {name.removeprefix(TRACK_PREFIX): self.files[name] for name in theirs}

    @property
    def needs_its_track(self) -> bool:
        code = f"{self.files['checks.py']}\n{self.files['model.py']}"
        imports = re.search(r"(?m)^\s*(from|import)\s+track\b", code)
        return bool(imports) or ("shop.db" in self.solution and "shop.sql" not in self.files)

    @property
    def exercise(self) -> dict[str, str]:
        """What a learner works from and is judged by."""
        return {**self.examiner_files, "lesson.md": self.page, "starter.py": self.starter}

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
    def shop_file(self) -> str:
        return "shop.sql" if "shop.sql" in self.files else f"{TRACK_PREFIX}shop.sql"

    @property
    def shop_sql(self) -> str:
        return self.files.get(self.shop_file, "")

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
