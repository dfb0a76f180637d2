"""What a learner is told when a program does not survive a fault that was asked for."""

from collections.abc import Sequence
from itertools import takewhile

from lessons.lab.examiner.failures import Failure
from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.places import Places
from lessons.lab.values.crashes import Crash
from lessons.lab.values.faults import FaultKind

# Among the causes of any SDK's error for a request that failed, or of a plain HTTP client's.
_REQUEST_ERRORS = {
    *("RateLimitError", "OverloadedError", "InternalServerError", "APIStatusError"),
    *("APITimeoutError", "APIConnectionError", "HTTPStatusError", "HTTPError"),
    *("ReadTimeout", "TimeoutError", "RemoteProtocolError", "IncompleteRead"),
}
_RETRIES = "The SDKs try a request three times, unless `max_retries` says otherwise."
_HINTS = {
    FaultKind.RATE_LIMIT: f"{_RETRIES} Catch the error that is left. Then wait as long as its "
    "`retry-after` header says, or tell the user to try later.",
    FaultKind.OVERLOAD: f"{_RETRIES} Catch the error that is left. Then wait longer, use another "
    "model, or tell the user to try later.",
    FaultKind.TIMEOUT: f"{_RETRIES} Each try waits ten minutes, unless you set a `timeout`; here "
    "that wait is simulated. Catch the error, and tell the user.",
    FaultKind.BROKEN_STREAM: "The SDKs send a plain request again, but never a stream that has "
    "begun. Catch the error around the loop that reads it, and do not take the part for the whole.",
    FaultKind.BAD_ARGUMENTS: "A model's arguments are input, and can be wrong. Send what is wrong "
    "with them back as the tool's result, so that the model can try again, a limited number of "
    "times.",
    FaultKind.UNKNOWN_TOOL: "A model can ask for any name. Send back as the call's result that "
    "there is no such tool, so that the model can try again, a limited number of times.",
}


def after_fault(
    usual: Failure, crash: Crash, exchanges: Sequence[Exchange], places: Places
) -> Failure:
    """`usual` says what went wrong without knowing of faults."""
    if not (kind := exchanges[-1].fault if exchanges else None):
        return usual
    fault = _what_struck(kind, exchanges)
    if kind.spoils_a_call or not _REQUEST_ERRORS & set(crash.kinds):
        # It may be a mistake that has nothing to do with the fault, so the usual words stay.
        hint = f"{_HINTS[kind]} If that is not it: {usual.hint}" if kind.spoils_a_call else ""
        message = f"{usual.message} Just before, {fault}"
        return Failure(message, hint or usual.hint, usual.at, usual.verdict)
    where = f"On {places.in_words(crash.place)}," if crash.place else "In your program,"
    message = f"{where} nothing caught `{crash.kind}` when {fault}"
    return Failure(message, _HINTS[kind], crash.place, usual.verdict)


def stop_after_fault(stop: Failure, exchanges: Sequence[Exchange]) -> Failure:
    if not (kind := exchanges[-1].fault if exchanges else None):
        return stop
    message = f"{stop.message} Just before, {_what_struck(kind, exchanges)}"
    hint = "A fault may not go away. Limit how often your program tries, and how long it waits."
    hint = f"{hint} If that is not it: {stop.hint}"
    return Failure(message, hint, stop.at, stop.verdict, stop.is_out_of_time)


def _what_struck(kind: FaultKind, exchanges: Sequence[Exchange]) -> str:
    last = len(exchanges)
    first = last + 1 - len(list(takewhile(lambda each: each.fault is kind, reversed(exchanges))))
    requests = f"request {last}" if first == last else f"requests {first} to {last}"
    return f"the fault “{kind.label}”, which was asked for, struck {requests}. {kind.meaning}"
