"""What a learner is told when a program meets a limit. Each message names its limit."""

import errno
import signal
from collections.abc import Sequence

from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.places import Places
from lessons.lab.values.crashes import Crash
from lessons.lab.values.program import Place
from lessons.lab.values.report import Verdict
from lessons.sandbox.config import Limits

_NO_NETWORK = {errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EADDRNOTAVAIL}


def _stopped(message: str, hint: str, is_out_of_time: bool = False) -> Failure:
    return Failure(message, hint, None, Verdict.STOPPED, is_out_of_time)


def at_place(failure: Failure, place: Place | None, places: Places) -> Failure:
    if place is None:
        return failure
    message = f"{failure.message} It was on {places.in_words(place)}."
    return Failure(message, failure.hint, place, failure.verdict, failure.is_out_of_time)


def wall_time(limits: Limits) -> Failure:
    return _stopped(
        f"Your program was stopped at the time limit of {limits.wall_seconds} s of wall time.",
        "Look for a loop that never ends, a long sleep, or a thread that never finishes.",
        is_out_of_time=True,
    )


def cpu_time(limits: Limits) -> Failure:
    return _stopped(
        f"Your program was stopped at the time limit of {limits.cpu_seconds} s of CPU.",
        "Look for a loop that never ends. What has to change for it to stop?",
        is_out_of_time=True,
    )


def files(limits: Limits) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limits.files_mib} MiB of files.",
        "Look for a loop that keeps writing, or keeps making files.",
    )


def model_calls(limit: int, exchanges: Sequence[Exchange]) -> Failure:
    message = f"Your program was stopped at the limit of {limit} model calls"
    is_retrying = any(exchange.fault for exchange in exchanges)
    if len({exchange.request for exchange in exchanges}) == 1 and not is_retrying:
        return _stopped(
            f"{message}, all of them the same: the history is not carried on.",
            "The model remembers nothing. Add its reply and the tools' results to the messages "
            "before you ask again.",
        )
    return _stopped(f"{message}.", "Your agent loop does not end. When should it stop asking?")


def other_requests(limit: int) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limit} requests for embeddings, token counts "
        "and the like.",
        "Look for a loop that keeps asking. One request can embed a whole list of texts.",
    )


def service_calls(limit: int) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limit} requests to a service.",
        "Look for a loop that keeps asking. When should it give up?",
    )


def waits(limit: int) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limit:,} waits on the simulated clock.",
        "Look for a loop that keeps sleeping. What has to change for it to stop?",
    )


def test_runs(limit: int) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limit} test runs.",
        "Look for a loop that keeps changing files and testing them. When should it give up?",
    )


def mcp_messages(limit: int) -> Failure:
    return _stopped(
        f"Your program was stopped at the limit of {limit} requests to its own MCP servers.",
        "Look for a loop that keeps asking. When should it give up?",
    )


def changed_rows(limit: int, table: str) -> Failure:
    return _stopped(
        f"Your program is over the limit of {limit:,} added or changed rows, in the table {table}.",
        "Look for a loop that keeps inserting, or an UPDATE with no WHERE.",
    )


def sudden_end(code: int) -> Failure:
    how = signal.strsignal(-code) if code < 0 else f"status {code}"
    return Failure(
        f"Your program's process ended abruptly ({how}).",
        "Look for very deep recursion, or for code that ends the process or closes its files.",
        verdict=Verdict.CRASHED,
    )


def stray_write() -> Failure:
    message = "Your program wrote to a file descriptor that it did not open."
    return Failure(message, verdict=Verdict.CRASHED)


def limit_behind(crash: Crash, limits: Limits) -> Failure | None:
    """The limit that made a program raise, if one did."""
    errnos = set(crash.errnos)
    if "MemoryError" in crash.kinds or errno.ENOMEM in errnos:
        return _stopped(
            f"Your program was stopped at the memory limit of {limits.memory_mib} MiB.",
            "Look for a list or a text that grows without end.",
        )
    if errnos & {errno.ENOSPC, errno.EFBIG} or "database or disk is full" in crash.message:
        return files(limits)
    if "can't start new thread" in crash.message:
        return _stopped(
            f"Your program was stopped at the limit of {limits.threads} threads.",
            "Start fewer threads at once.",
        )
    if errno.ECHILD in errnos or (errnos and {"subprocess", "multiprocessing"} & {*crash.packages}):
        return _stopped(
            "Your program tried to start a child process, and the sandbox allows none.",
            "Give an MCP `Client` the server object itself, in place of a command."
            if {"mcp", "fastmcp"} & {*crash.packages}
            else "Do the work in this program. Threads are allowed.",
        )
    if errnos & _NO_NETWORK or "gaierror" in crash.kinds:
        return _stopped(
            "Your program tried to reach the network, and the sandbox has no network.",
            "Only the practice model can be reached. Create the client with no `base_url`.",
        )
    return None
