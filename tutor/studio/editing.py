"""What saving and deleting in admin do."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from lessons.catalog import arranging, publishing
from lessons.catalog.models import Lesson, Track
from lessons.lab.values.source import LessonSource
from tutor.accounts.models import User
from tutor.studio.forms import LessonForm, TrackForm


def save_lesson(form: LessonForm, author: User) -> None:
    """Its place changes at once. All else waits in a revision until it is published."""
    lesson = form.instance
    _place(form, lesson.track.lessons.exclude(pk=lesson.pk))
    if lesson.pk:
        lesson.save(update_fields=[*form.place_fields, "is_rearranged"])
        arranging.keep_links(lesson, [form.initial["slug"]] if lesson.published_id else [])
    publishing.revise(lesson, form.edited_files, author, track_files=_track_files(form))


def save_track(form: TrackForm, author: User) -> None:
    _place(form, Track.objects.exclude(pk=form.instance.pk))
    publishing.revise_track(form.instance, form.edited_files, author)


@transaction.atomic
def delete_unpublished(lesson: Lesson) -> None:
    """Only staff's trials can have run."""
    lesson.runs.filter(is_trial=True).delete()
    lesson.delete()


def _track_files(form: LessonForm) -> Mapping[str, str]:
    """In another track, a lesson that is built on the old one's files takes a copy of them."""
    had, track = form.source.track_files, form.instance.track
    if not (form.instance.pk or form.original):
        return dict(track.files)
    needs_them = had and LessonSource(form.edited_files).needs_its_track
    return had if needs_them or "track" not in form.changed_data else track.files


def _place(form: LessonForm | TrackForm, siblings: Any) -> None:
    row = form.instance
    if form.cleaned_data["order"] is None:
        row.order = arranging.order_after(siblings)
    row.is_rearranged |= bool(set(form.place_fields) & set(form.changed_data))
