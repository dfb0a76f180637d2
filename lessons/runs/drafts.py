"""Saving what a learner types, so that nothing is overwritten unawares."""

from typing import cast

from django.db import transaction
from django.utils import timezone

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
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
def save(user: User, lesson: Lesson, program: Program, version: int) -> Draft:
    """`version` is the one that the learner's edits began from."""
    draft = _locked(user, lesson)
    if draft.pk and draft.program == program:
        return draft
    if draft.pk and draft.version != version:
        raise Conflict(draft)
    return _write(draft, lesson, program)


@transaction.atomic
def replace(user: User, lesson: Lesson, program: Program) -> None:
    draft = _locked(user, lesson)
    if draft.pk and draft.program != program:
        keep(user, lesson, draft.program)
    _write(draft, lesson, program)


@transaction.atomic
def offer(user: User, lesson: Lesson, program: Program) -> bool:
    """Makes it the draft, unless that would replace typed text. Then it goes into the history."""
    draft = _locked(user, lesson)
    if not draft.pk or draft.program.is_blank or draft.program in (program, lesson.source.starter):
        _write(draft, lesson, program)
    else:
        keep(user, lesson, program)
    return draft.program == program


@in_turn()
def keep(user: User, lesson: Lesson, program: Program) -> None:
    """Put it in the history."""
    kept = Snapshot.objects.filter(user=user, lesson=lesson).order_by("-created_at")
    newest = kept.first()
    known = (lesson.source.starter, newest and newest.program)
    if not program.is_blank and program not in known:
        Snapshot.objects.create(user=user, lesson=lesson, program=program)
        Snapshot.objects.filter(pk__in=kept.values("pk")[SNAPSHOTS_KEPT:]).delete()
        room = storage.limit(storage.KEPT_CODE)
        storage.keep_newest(Snapshot.objects.filter(user=user), storage.Bytes("program"), room)


def _locked(user: User, lesson: Lesson) -> Draft:
    lock_learner(user)
    return Draft.objects.filter(user=user, lesson=lesson).first() or Draft(user=user, lesson=lesson)


def _write(draft: Draft, lesson: Lesson, program: Program) -> Draft:
    draft.program, draft.version = program, draft.version + 1
    draft.revision_id = cast(int, lesson.published_id)
    draft.saved_at = timezone.now()
    draft.save()
    return draft
