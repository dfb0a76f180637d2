"""Sorting failed runs by how they fail."""

from django.db.models import F

from lessons.lab.values.report import Report
from lessons.runs.message_templates import template_of
from lessons.runs.models import FailureCount, Run
from lessons.runs.sources import source_of

_CHARS = 200


def record(run: Run, report: Report) -> None:
    """Lock the learner's progress first."""
    check = next((check.name for check in report.checks if check.passed is False), "")
    pattern = template_of(report.message, source_of(run).files)
    way = {"failed_check": check[:_CHARS], "pattern": pattern[:_CHARS]}
    key = {"user_id": run.user_id, "lesson_id": run.lesson_id, **way}
    if not FailureCount.objects.filter(**key).update(times=F("times") + 1, run=run):
        FailureCount.objects.create(**key, run=run)
