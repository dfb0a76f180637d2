"""How the model's response travels: whole, an event at a time, in part, late, or not at all."""

import time
from collections.abc import Callable, Iterator

from lessons.lab.examiner.http import Answer, Delayed, Gradual, Hold, HttpResponse, Part
from lessons.lab.examiner.model.exchange import Exchange, text_in
from lessons.lab.examiner.pacing import Pacer
from lessons.lab.examiner.timekeeper import Timekeeper
from lessons.lab.values.faults import FaultKind

# So that the first words are read before the rest is sent. More pauses would slow every run of
# Pydantic AI, which also streams what it returns whole.
_PAUSES = 3
_PAUSE_SECONDS = 0.001


def deliver(exchange: Exchange, pacer: Pacer | None = None) -> HttpResponse | Gradual:
    return _as_it_goes(exchange, pacer.paced if pacer else _one_by_one)


def deliver_in_time(
    exchange: Exchange, pacer: Pacer | None, clock: Timekeeper, on_abandoned: Callable[[], None]
) -> Answer:
    """The model's latency passes on the simulated clock."""
    if exchange.fault is FaultKind.TIMEOUT:
        return Delayed(clock.hold(None), exchange, on_abandoned)
    first, rest = exchange.milliseconds
    if not first:
        return deliver(exchange, pacer)
    end = clock.hold(first + rest)
    answer = _as_it_goes(exchange, pacer.paced if pacer else lambda events: _held(events, end))
    return Delayed(clock.hold(first) if exchange.events else end, answer, on_abandoned)


def _as_it_goes(
    exchange: Exchange, parts: Callable[[tuple[str, ...]], Iterator[Part]]
) -> HttpResponse | Gradual:
    is_broken = exchange.fault is FaultKind.BROKEN_STREAM
    if exchange.events:
        return Gradual(exchange.headers, parts(exchange.events), is_broken)
    if is_broken:
        body = exchange.body
        headers = {**exchange.headers, "content-length": str(len(body))}
        return Gradual(headers, iter([body[: len(body) // 2]]), is_broken)
    return exchange


def _held(events: tuple[str, ...], end: Hold) -> Iterator[Part]:
    """Once only, after the first words, since each hold costs a real millisecond or two."""
    first = next((number for number, event in enumerate(events) if text_in(event)), 0)
    for number, event in enumerate(events):
        yield event.encode()
        if number == first:
            yield end


def _one_by_one(events: tuple[str, ...]) -> Iterator[Part]:
    pauses = 0
    for event in events:
        yield event.encode()
        if pauses < _PAUSES and text_in(event):
            pauses += 1
            due = time.monotonic() + _PAUSE_SECONDS
            while (left := due - time.monotonic()) > 0:
                yield left
