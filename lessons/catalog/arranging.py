"""Where tracks and lessons stand, and what they are called. None of it needs a revision."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from lessons.catalog.models import FormerSlug, Lesson, Track
from lessons.lab.values.manifests import MAX_ORDER

_STEP = 10


def order_after(rows: QuerySet[Any]) -> int:
    return min(int(rows.aggregate(last=Max("order", default=0))["last"]) + _STEP, MAX_ORDER)


@transaction.atomic
def move(row: Track | Lesson, places: int) -> None:
    siblings: list[Any] = list(
        row.track.lessons.all() if isinstance(row, Lesson) else Track.objects.all()
    )
    orders = [each.order for each in siblings]
    if len(set(orders)) < len(orders):
        orders = [_STEP * number for number in range(1, len(orders) + 1)]
    place = siblings.index(row)
    siblings.insert(max(place + places, 0), siblings.pop(place))
    for each, order in zip(siblings, orders, strict=True):
        if each.order != order:
            each.order, each.is_rearranged = order, True
            each.save(update_fields=["order", "is_rearranged"])


def keep_links(lesson: Lesson, slugs: Iterable[str]) -> None:
    """Lead these slugs to the lesson, but for any that is now a lesson's own."""
    FormerSlug.objects.filter(slug=lesson.slug).delete()
    for slug in slugs:
        if not Lesson.objects.filter(slug=slug).exists():
            FormerSlug.objects.update_or_create(slug=slug, defaults={"lesson": lesson})
