"""The lesson as a run must find it. A revision never changes, so each process reads it once."""

from datetime import datetime
from functools import lru_cache

from lessons.catalog.models import Revision
from lessons.lab.values.source import LessonSource
from lessons.runs.models import Run


def source_of(run: Run) -> LessonSource:
    made = Revision.objects.values_list("created_at", flat=True).get(pk=run.revision_id)
    return _source(run.revision_id, made)


@lru_cache(maxsize=64)
def _source(revision_id: int, made: datetime) -> LessonSource:
    """`made` is in the key because an id can be used again after a backup is restored."""
    return Revision.objects.get(pk=revision_id).source
