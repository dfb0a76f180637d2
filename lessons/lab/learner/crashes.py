"""Turns an exception into plain data that shows only the learner's own lines."""

import traceback
from collections.abc import Iterator

from lessons.lab.learner.files import ProgramFiles
from lessons.lab.learner.subjects import subject_of
from lessons.lab.values.crashes import MESSAGE_CHARS, TRACEBACK_CHARS, Crash

_CAUSES = 10


def describe(error: BaseException, files: ProgramFiles) -> Crash:
    files.restore_libraries()  # `traceback` imports some as it goes.
    error = unwrapped(error)
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    _keep_own_frames(summary, files)
    places = [(frame.filename, frame.lineno, frame.end_lineno) for frame in summary.stack]
    message = str(summary)
    if isinstance(error, SyntaxError) and (name := files.name_of(error.filename)):
        places.append((name, error.lineno, error.lineno))
        summary.filename, message = name, error.msg
    # What is mended is the learner's call, and not the lesson's file that it led into.
    file, line, last = next((p for p in reversed(places) if p[0] in files.own), (None, None, None))
    text = "".join(summary.format())
    if len(text) > TRACEBACK_CHARS:
        half = TRACEBACK_CHARS // 2 - 10
        text = f"{text[:half]}\n  ...\n{text[-half:]}"
    chain = list(_chain(error))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = {str(frame.f_globals.get("__name__")) for frame in frames}
    return Crash(
        kind=type(error).__name__[:200],
        message=_printable(message)[:MESSAGE_CHARS],
        traceback=_printable(text),
        file=file,
        line=line,
        last_line=last,
        kinds=[type(cause).__name__ for cause in chain],
        errnos=[e.errno for e in chain if isinstance(e, OSError) and isinstance(e.errno, int)],
        packages=sorted({module.partition(".")[0] for module in modules}),
        in_library=bool(frames) and not files.name_of(frames[-1].f_code.co_filename),
        subject=subject_of(error),
    )


def unwrapped(error: BaseException) -> BaseException:
    """A task group wraps what its task raised, and its own message says nothing of that."""
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    return error


def _keep_own_frames(summary: traceback.TracebackException, files: ProgramFiles) -> None:
    summary.stack[:] = [frame for frame in summary.stack if files.name_of(frame.filename)]
    for frame in summary.stack:
        _ = frame.line  # Read while it has its whole path.
        frame.filename = files.name_of(frame.filename) or ""
    for link in ("__cause__", "__context__"):
        if earlier := getattr(summary, link):
            _keep_own_frames(earlier, files)
            if not earlier.stack:
                setattr(summary, link, None)  # It came and went inside a library.
    for member in summary.exceptions or []:
        _keep_own_frames(member, files)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
