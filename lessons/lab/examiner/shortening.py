"""A timeline small enough to store: its start, its end, and what led to the trace's steps."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from lessons.lab.values.timeline import FIRST_LINES, LAST_LINES, Moment, Timeline, Value
from lessons.sandbox.config import KIB

# For each of the three.
_CHARS = 512 * KIB
_PART_CHARS, _CALL_CHARS = 10, 40


def chars_of(value: Value) -> int:
    return _PART_CHARS + len(value.label) + sum(len(name) + _PART_CHARS for name, _ in value.parts)


def shortened(timeline: Timeline) -> Timeline:
    moments, used = timeline.moments, set[int]()

    def within_size(places: Iterable[int]) -> Iterator[int]:
        left = _CHARS
        for place in places:
            if left <= 0:
                return
            left -= _use(moments[place], timeline.values, used)
            yield place

    start = (at for at, moment in enumerate(moments) if moment.lines <= FIRST_LINES)
    end = list(within_size(reversed(_end_of(moments))))
    kept = sorted({*end, *within_size(start), *within_size(dict.fromkeys(timeline.causes))})
    numbers = {old: new for new, old in enumerate(sorted(used))}
    return timeline.model_copy(
        update={
            "moments": [_renumbered(moments[place], numbers) for place in kept],
            "values": [
                value._replace(parts=[(name, numbers[part]) for name, part in value.parts])
                for value in map(timeline.values.__getitem__, numbers)
            ],
            "causes": [max(bisect_right(kept, cause) - 1, 0) for cause in timeline.causes],
        }
    )


def _end_of(moments: list[Moment]) -> range:
    lines = [place for place, moment in enumerate(moments) if moment.event == "line"]
    return range(lines[-LAST_LINES] if len(lines) > LAST_LINES else 0, len(moments))


def _use(moment: Moment, values: list[Value], used: set[int]) -> int:
    """Adds the values that it needs, and says how much that took."""
    chars = sum(_CALL_CHARS + len(call.function) for call in moment.stack)
    waiting = [scope for call in moment.stack for scope in (call.variables, call.globals)]
    waiting += [] if moment.value is None else [moment.value]
    while waiting:
        if (number := waiting.pop()) not in used:
            used.add(number)
            chars += chars_of(values[number])
            waiting += [part for _, part in values[number].parts]
    return chars


def _renumbered(moment: Moment, numbers: dict[int, int]) -> Moment:
    moment.stack = [call.renumbered(numbers.__getitem__) for call in moment.stack]
    moment.value = None if moment.value is None else numbers[moment.value]
    return moment
