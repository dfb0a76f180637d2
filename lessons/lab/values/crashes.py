"""An exception in a learner's program, as plain data that shows only the learner's own lines."""

import re

from pydantic import BaseModel, Field

FILENAME = "main.py"
MESSAGE_CHARS = 2000
TRACEBACK_CHARS = 8000


class Crash(BaseModel):
    kind: str = Field(max_length=200)
    message: str = Field(max_length=MESSAGE_CHARS)
    traceback: str = Field(default="", max_length=TRACEBACK_CHARS)
    line: int | None = None
    # The class names and error numbers of the exception and of those that led to it.
    kinds: list[str] = []
    errnos: list[int] = []
    # The top-level packages that it passed through.
    packages: list[str] = []

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


def line_in_stack_dump(dump: str) -> int | None:
    """The learner's innermost line in what `faulthandler` wrote, in the busy thread if any."""
    busy = dump[max(dump.rfind("Current thread"), 0) :].partition("\n\n")[0]
    pattern = rf'File "{re.escape(FILENAME)}", line (\d{{1,9}}) '
    found = re.search(pattern, busy) or re.search(pattern, dump)
    return int(found[1]) if found else None
