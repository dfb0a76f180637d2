from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from lessons.lab.source import LessonSource


class Described(models.Model):
    """What a manifest says, copied into columns so that lists need not read any file."""

    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    summary = models.TextField(blank=True)
    order = models.PositiveIntegerField(default=0)
    # Of the files last loaded from a folder. While they still match, staff have edited nothing.
    loaded_digest = models.CharField(max_length=64, blank=True, editable=False)
    is_bundled = models.BooleanField(default=False, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Track(Described):
    files = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["order", "slug"]


class LessonQuerySet(models.QuerySet["Lesson"]):
    def listed(self) -> "LessonQuerySet":
        return self.filter(is_listed=True, published__isnull=False)


class Lesson(Described):
    track = models.ForeignKey(Track, models.PROTECT, related_name="lessons")
    is_listed = models.BooleanField(
        "listed", default=True, help_text="Untick to hide it from learners. Their work is kept."
    )
    published = models.ForeignKey(
        "Revision", models.PROTECT, null=True, editable=False, related_name="+"
    )

    objects = LessonQuerySet.as_manager()

    class Meta:
        ordering = ["track__order", "track__slug", "order", "slug"]

    def get_absolute_url(self) -> str:
        return reverse("lesson", args=[self.slug])

    @property
    def source(self) -> LessonSource:
        if self.published is None:
            raise Revision.DoesNotExist(f"{self.slug} has no published revision")
        return self.published.source

    @property
    def files(self) -> dict[str, str]:
        return self.source.own_files


class Revision(models.Model):
    """A lesson's files and its track's at one moment. It never changes."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="revisions")
    files = models.JSONField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Revision {self.pk}"

    @cached_property
    def source(self) -> LessonSource:
        return LessonSource(self.files)
