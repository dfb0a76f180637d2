"""What a warm server is told when it starts. None of it is secret: every child inherits it."""

from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveInt

KIB = 1024
MIB = 1024 * KIB
MAX_STARTS = 128
MAX_FILES = 1024


class Mode(StrEnum):
    """The values of the setting SANDBOX."""

    ON = "on"
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    OFF = "off"

    @property
    def in_words(self) -> str:
        return {
            Mode.NAMESPACES: "isolated by namespaces and seccomp",
            Mode.LANDLOCK: "isolated by Landlock and seccomp",
            Mode.OFF: "not isolated",
        }[self]


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True)

    program_kib: PositiveInt = 64
    program_files: PositiveInt = 32
    cpu_seconds: PositiveInt = 5
    wall_seconds: PositiveInt = 10
    memory_mib: PositiveInt = 256
    files_mib: PositiveInt = 16
    threads: PositiveInt = 32
    output_kib: PositiveInt = 64
    model_calls: PositiveInt = 25
    service_calls: PositiveInt = 200


class Config(BaseModel):
    model_config = ConfigDict(frozen=True)

    limits: Limits = Limits()
    mode: Mode = Mode.ON
    # Kept out of sight even if they lie inside a folder of libraries.
    private_paths: tuple[Path, ...] = ()

    @property
    def isolated(self) -> bool:
        return self.mode is not Mode.OFF


class SandboxError(Exception):
    """The sandbox could not do its job. This is never the learner's fault."""
