"""Sorting failed runs by how they fail."""

import re

from django.db.models import F

from lessons.lab.report import Report
from lessons.runs.models import Run, Stumble

_CHARS = 200
# Numbers, and a program's own values: what it returned, and what it said in quotes.
_VARIES = re.compile(r"\{.*\}|\[.*\]|“[^”]*”|\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)|\d+(?:[-.:,]\d+)*")


def record(run: Run, report: Report) -> None:
    """Lock the learner's progress first."""
    check = next((check.name for check in report.checks if check.passed is False), "")
    way = {"failed_check": check[:_CHARS], "pattern": pattern_of(report.message)}
    key = {"user_id": run.user_id, "lesson_id": run.lesson_id, **way}
    if not Stumble.objects.filter(**key).update(times=F("times") + 1, run=run):
        Stumble.objects.create(**key, run=run)


def pattern_of(message: str) -> str:
    return " ".join(_VARIES.sub("…", message).split())[:_CHARS]
