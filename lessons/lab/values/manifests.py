"""`track.toml` and `lesson.toml`."""

import re
import tomllib
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lessons.lab.values import invisible

FORMAT = 1
MAX_ORDER = 100_000
MAX_MODEL_CALLS = 500
MAX_WINDOW = 250_000
SLUG = r"^[-a-zA-Z0-9_]{1,50}$"
# No lesson may be given this slug. One that a site already has under it stays.
PLAYGROUND = "playground"

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Title = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class LessonError(Exception):
    """A lesson's files are at fault. The message names the file."""


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: Title
    summary: Text = ""
    order: int = Field(default=0, ge=0, le=MAX_ORDER)


class TrackManifest(_Manifest):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    # What someone who starts here should know already.
    assumes: Text = ""
    # The tracks that it builds on. A slug that no track has is passed over.
    after: list[Annotated[str, StringConstraints(pattern=SLUG)]] = []


class LessonLimits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model_calls: int | None = Field(default=None, ge=1, le=MAX_MODEL_CALLS)


class LessonManifest(_Manifest):
    hints: list[Text] = []
    # Messages to suggest to a learner who talks to their agent. None means that they cannot.
    messages: list[Text] = []
    keeps: list[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]] = Field([], max_length=8)
    # Whether the editor lets a learner add, rename and delete files. None: if it has a starter/.
    add_files: bool | None = None
    # Whether waiting and the model's latency take simulated time, and so no real time.
    simulated_clock: bool = False
    # The most tokens that the model reads in one request.
    context_window: int | None = Field(default=None, ge=1, le=MAX_WINDOW)
    limits: LessonLimits = LessonLimits()
    listed: bool = True
    former_slugs: list[Annotated[str, StringConstraints(pattern=SLUG)]] = []


M = TypeVar("M", bound=_Manifest)


def parse_toml(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise LessonError(f"{name}: {error}{_impostor_behind(error, text)}") from error


def _impostor_behind(error: tomllib.TOMLDecodeError, text: str) -> str:
    """tomllib stops at the first character that it cannot read, and says only where that is."""
    if not (place := re.search(r"line (\d+), column (\d+)", str(error))):
        return ""
    line, column = map(int, place.groups())
    character = text.split("\n")[line - 1][column - 1 : column]
    if not (character and invisible.is_impostor(character)):
        return ""
    return f". That is {invisible.name(character)}: delete it, and type the plain character."


def parse_manifest(kind: type[M], name: str, text: str) -> M:
    try:
        return kind.model_validate(parse_toml(name, text))
    except ValidationError as error:
        fault = error.errors()[0]
        key = [part for part in fault["loc"] if isinstance(part, str)][-1]
        reason = fault["msg"]
        if (key, fault["type"]) == ("format", "less_than_equal"):
            reason = f"this release reads format {FORMAT}, so upgrade Agent Tutor"
        raise LessonError(f"{name}: {line_of(key, text)}{key}: {reason}") from error


def line_of(key: str, text: str) -> str:
    found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}[ \t\"']*[=\]]", text)
    number = text.count("\n", 0, found.start()) + 1 if found else 0
    return f"line {number}: " if found else ""
