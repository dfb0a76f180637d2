"""The one place that knows earlier versions of the report. Stored ones are upgraded when read."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _to_2(report: Json) -> Json:
    """Before it, a program was `main.py` alone, and the shop was the only world."""
    for step in report.get("trace", []):
        if step["kind"] == "shop_change":
            step["database"] = "shop.db"
    tables = report.pop("shop", None)
    world = [{"kind": "database", "name": "shop.db", "tables": tables}] if tables else []
    return {**report, "file": "main.py" if report.get("line") else None, "world": world}


# A report of version 1 does not say so.
_STEPS: list[Callable[[Json], Json]] = [_to_2]
VERSION = len(_STEPS) + 1


def upgraded(report: Json) -> Json:
    try:
        version = report.get("version", 1)
        if not 1 <= version <= VERSION:
            raise ValueError(f"this release cannot read a report of version {version}")
        for step in _STEPS[version - 1 :]:
            report = step(report)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("this is not a report") from error
    return {**report, "version": VERSION}
