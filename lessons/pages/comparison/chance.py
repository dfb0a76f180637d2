"""What differs by chance between two runs of one program. Each is replaced by its name."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

_NAMES = {
    re.compile(r"((?:toolu|call|msg|resp|fc|rs)_|chatcmpl-)[0-9A-Za-z]{20,}"): r"\1[id]",
    re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"): "[uuid]",
    re.compile(r" at 0x[0-9a-f]{6,16}"): " at [address]",
    # Only a measured time has a fraction: `"duration": 30` is data.
    re.compile(
        r"((?:elapsed|latency|duration|took|passed in|failed in|tests? in)[a-z_]{0,8}[\"':= ]{1,4})"
        r"\d+\.\d+(?:e-\d+)?"
    ): r"\1[duration]",
}
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?)(Z|[+-]\d\d:?\d\d)?")
_MARGIN = timedelta(seconds=2)


@dataclass(frozen=True)
class Chance:
    """Of one run. A time is a matter of chance only if it falls within the run."""

    start: datetime
    end: datetime
    zone: tzinfo = UTC

    def removed_from(self, text: str) -> str:
        for pattern, name in _NAMES.items():
            text = pattern.sub(name, text)
        return _MOMENT.sub(self._named, text)

    def _named(self, found: re.Match[str]) -> str:
        try:
            moment = datetime.fromisoformat(found[0])
        except ValueError:
            return found[0]
        if moment.tzinfo:
            readings = {f"[now]{found[2]}": moment}
        else:
            readings = {
                "[now]": moment.replace(tzinfo=self.zone),
                "[now in UTC]": moment.replace(tzinfo=UTC),
            }
        start, end = self.start - _MARGIN, self.end + _MARGIN
        return next((name for name, time in readings.items() if start <= time <= end), found[0])
