"""An exception in a learner's program, as plain data that shows only the learner's own lines."""

import re
import traceback
from collections.abc import Iterator

from pydantic import BaseModel, Field

FILENAME = "main.py"
_MESSAGE_CHARS = 2000
_TRACEBACK_CHARS = 8000
_CAUSES = 10


class Crash(BaseModel):
    kind: str = Field(max_length=200)
    message: str = Field(max_length=_MESSAGE_CHARS)
    traceback: str = Field(default="", max_length=_TRACEBACK_CHARS)
    line: int | None = None
    # The class names and error numbers of the exception and of those that led to it.
    kinds: list[str] = []
    errnos: list[int] = []
    # The top-level packages that it passed through.
    packages: list[str] = []

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


def describe(error: BaseException) -> Crash:
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    _keep_own_frames(summary)
    line = summary.stack[-1].lineno if summary.stack else None
    message = str(summary)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        line, message = error.lineno, error.msg
    text = "".join(summary.format())
    if len(text) > _TRACEBACK_CHARS:
        half = _TRACEBACK_CHARS // 2 - 10
        text = f"{text[:half]}\n  ...\n{text[-half:]}"
    chain = list(_chain(error))
    frames = traceback.walk_tb(error.__traceback__)
    modules = {str(frame.f_globals.get("__name__")) for frame, _ in frames}
    return Crash(
        kind=type(error).__name__[:200],
        message=_printable(message)[:_MESSAGE_CHARS],
        traceback=_printable(text),
        line=line,
        kinds=[type(cause).__name__ for cause in chain],
        errnos=[e.errno for e in chain if isinstance(e, OSError) and isinstance(e.errno, int)],
        packages=sorted({module.partition(".")[0] for module in modules}),
    )


def line_in_stack_dump(dump: str) -> int | None:
    """The learner's innermost line in what `faulthandler` wrote, in the busy thread if any."""
    busy = dump[max(dump.rfind("Current thread"), 0) :].partition("\n\n")[0]
    pattern = rf'File "{re.escape(FILENAME)}", line (\d{{1,9}}) '
    found = re.search(pattern, busy) or re.search(pattern, dump)
    return int(found[1]) if found else None


def _keep_own_frames(summary: traceback.TracebackException) -> None:
    summary.stack[:] = [frame for frame in summary.stack if frame.filename == FILENAME]
    for link in ("__cause__", "__context__"):
        if earlier := getattr(summary, link):
            _keep_own_frames(earlier)
            if not earlier.stack:
                setattr(summary, link, None)  # It came and went inside a library.
    for member in summary.exceptions or []:
        _keep_own_frames(member)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
