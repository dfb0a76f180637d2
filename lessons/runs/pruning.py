"""Traces are most of what a site stores. Old ones go; code, output and passes stay."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from lessons.runs.models import Run

# Few enough that the write lock is soon free again.
_BATCH = 100


def prune_some() -> None:
    before = timezone.now() - timedelta(days=settings.TRACE_DAYS)
    old = Run.objects.filter(is_pruned=False, created_at__lt=before).exclude(report_json="")
    reports = {
        run.pk: run.report.model_copy(update={"trace": [], "shop": [], "step": None})
        for run in old.order_by("created_at").only("report_json")[:_BATCH]
        if run.report
    }
    if reports:
        with transaction.atomic():
            for pk, report in reports.items():
                old.filter(pk=pk).update(is_pruned=True, report_json=report.model_dump_json())
