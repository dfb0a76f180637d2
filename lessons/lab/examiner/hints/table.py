"""The hints, which are data: one entry each, in `entries/`. See docs/hints.md."""

import importlib.util
import re
import tomllib
from importlib import resources
from string import Template

from pydantic import BaseModel, ConfigDict

# The first entry that fits is used, so the particular comes before the general.
FILES = (
    "notebooks",
    "pydantic_ai",
    "anthropic",
    "openai",
    "providers",
    "async",
    "pydantic",
    "objects",
    "python",
)
# An entry's `code` is matched against no more than this.
LINE_CHARS = 500
_BEFORE_A_VOWEL = re.compile(r"\ba (?=`[AEIOaeio])")
_PACKAGES = (
    "anthropic",
    "openai",
    "pydantic",
    "pydantic_ai",
    "fastapi",
    "dotenv",
    "httpx",
    "numpy",
    "mcp",
    "opentelemetry",
)
INSTALLED = ", ".join(name for name in _PACKAGES if importlib.util.find_spec(name))


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    # All of these that it has must hold. With no `kind`, it is for a mistake that raises nothing.
    kind: re.Pattern[str] | None = None
    message: re.Pattern[str] | None = None
    subject: re.Pattern[str] | None = None
    through: str | None = None
    in_library: bool | None = None
    output: re.Pattern[str] | None = None
    code: re.Pattern[str] | None = None
    program: re.Pattern[str] | None = None
    # The group `old` must be one of these keys, and `$new` is its value.
    renames: dict[str, str] = {}
    # Its `message` is so particular that it is known in the output of a program that caught it.
    printed: bool = False
    # `$name` is a group of one of the patterns.
    what: str
    hint: str
    example: str

    def knows(self, groups: dict[str, str]) -> bool:
        return not self.renames or groups["old"] in self.renames

    def words(self, groups: dict[str, str], **more: str) -> tuple[str, str]:
        new = self.renames.get(groups.get("old", ""), "")
        values = {**groups, **more, "new": new, "installed": INSTALLED}
        what = _BEFORE_A_VOWEL.sub("an ", Template(self.what).substitute(values))
        return what, Template(self.hint).substitute(values)


def _read(file: str) -> list[Entry]:
    text = (resources.files(__package__) / "entries" / f"{file}.toml").read_text("utf-8")
    return [Entry(name=f"{file}.{name}", **entry) for name, entry in tomllib.loads(text).items()]


# Read now, because the sandbox hides our files.
ENTRIES = tuple(entry for file in FILES for entry in _read(file))
