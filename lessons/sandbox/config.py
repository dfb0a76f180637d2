"""What a warm server is told when it starts. None of it is secret: every child inherits it."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveInt

KIB = 1024
MIB = 1024 * KIB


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
    isolated: bool = True
    # Kept out of sight even if they lie inside a folder of libraries.
    private_paths: tuple[Path, ...] = ()


class SandboxError(Exception):
    """The sandbox could not do its job. This is never the learner's fault."""
