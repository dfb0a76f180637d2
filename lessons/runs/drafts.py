"""Saving what a learner types, so that nothing is overwritten unawares."""

from typing import cast

from django.db import transaction
from django.utils import timezone

from lessons.catalog.models import Lesson
from lessons.runs import storage
from lessons.runs.connections import in_turn
from lessons.runs.models import Draft, Snapshot
from lessons.runs.pacing import lock_learner
from lessons.users import User

SNAPSHOTS_KEPT = 200


class Conflict(Exception):
    """Another tab or device saved first."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft


@in_turn()
@transaction.atomic
def save(user: User, lesson: Lesson, code: str, version: int) -> Draft:
    """`version` is the one that the learner's edits began from."""
    draft = _locked(user, lesson)
    if draft.pk and draft.code == code:
        return draft
    if draft.pk and draft.version != version:
        raise Conflict(draft)
    return _write(draft, lesson, code)


@transaction.atomic
def replace(user: User, lesson: Lesson, code: str) -> None:
    draft = _locked(user, lesson)
    if draft.code != code:
        keep(user, lesson, draft.code)
    _write(draft, lesson, code)


@transaction.atomic
def offer(user: User, lesson: Lesson, code: str) -> bool:
    """Makes it the draft, unless that would replace typed text. Then it goes into the history."""
    draft = _locked(user, lesson)
    if draft.code in ("", code, lesson.source.starter):
        _write(draft, lesson, code)
    else:
        keep(user, lesson, code)
    return draft.code == code


@in_turn()
def keep(user: User, lesson: Lesson, code: str) -> None:
    """Put code in the history."""
    kept = Snapshot.objects.filter(user=user, lesson=lesson).order_by("-created_at")
    newest = kept.first()
    if code.strip() and code != lesson.source.starter and not (newest and newest.code == code):
        Snapshot.objects.create(user=user, lesson=lesson, code=code)
        Snapshot.objects.filter(pk__in=kept.values("pk")[SNAPSHOTS_KEPT:]).delete()
        room = storage.limit(storage.KEPT_CODE)
        storage.keep_newest(Snapshot.objects.filter(user=user), storage.Bytes("code"), room)


def _locked(user: User, lesson: Lesson) -> Draft:
    lock_learner(user)
    return Draft.objects.filter(user=user, lesson=lesson).first() or Draft(user=user, lesson=lesson)


def _write(draft: Draft, lesson: Lesson, code: str) -> Draft:
    draft.code, draft.version = code, draft.version + 1
    draft.revision_id = cast(int, lesson.published_id)
    draft.saved_at = timezone.now()
    draft.save()
    return draft
