"""Turns an exception into plain data that shows only the learner's own lines."""

import traceback
from collections.abc import Iterator

from lessons.lab.values.crashes import FILENAME, MESSAGE_CHARS, TRACEBACK_CHARS, Crash

_CAUSES = 10


def describe(error: BaseException) -> Crash:
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    _keep_own_frames(summary)
    line = summary.stack[-1].lineno if summary.stack else None
    message = str(summary)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        line, message = error.lineno, error.msg
    text = "".join(summary.format())
    if len(text) > TRACEBACK_CHARS:
        half = TRACEBACK_CHARS // 2 - 10
        text = f"{text[:half]}\n  ...\n{text[-half:]}"
    chain = list(_chain(error))
    frames = traceback.walk_tb(error.__traceback__)
    modules = {str(frame.f_globals.get("__name__")) for frame, _ in frames}
    return Crash(
        kind=type(error).__name__[:200],
        message=_printable(message)[:MESSAGE_CHARS],
        traceback=_printable(text),
        line=line,
        kinds=[type(cause).__name__ for cause in chain],
        errnos=[e.errno for e in chain if isinstance(e, OSError) and isinstance(e.errno, int)],
        packages=sorted({module.partition(".")[0] for module in modules}),
    )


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
