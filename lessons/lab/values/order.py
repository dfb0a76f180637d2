"""What the examiner tells a waiting process to run."""

from pydantic import BaseModel

from lessons.lab.values.timeline import Recording


class Order(BaseModel):
    program: dict[str, str]
    given: dict[str, str] = {}
    arguments: list[str] = []
    environment: dict[str, str] = {}
    # The timestamp that its clock begins at.
    clock: float | None = None
    # How far the simulated clock has gone since. None: its clock is real.
    milliseconds: int | None = None
    # A packed probe that runs ahead of it.
    before: str | None = None
    # As `import main` would, so that what is under a main guard does not run.
    is_imported: bool = False
    # For its `random`, so that a run can be repeated.
    seed: int | None = None
    recording: Recording | None = None
