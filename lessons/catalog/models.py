import hashlib
import json
from collections.abc import Collection, Mapping
from functools import cached_property

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from lessons.lab.values.manifests import MAX_ORDER, PLAYGROUND
from lessons.lab.values.source import LessonSource, shared_files
from lessons.reference import glossary


def digest(files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(dict(files), sort_keys=True).encode()).hexdigest()


class Described(models.Model):
    """What a manifest says, copied into columns so that lists need not read any file."""

    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    summary = models.TextField(blank=True)
    order = models.PositiveIntegerField(default=0, validators=[MaxValueValidator(MAX_ORDER)])
    # Of the files last loaded from a folder. While they still match, staff have edited nothing.
    loaded_digest = models.CharField(max_length=64, blank=True, editable=False)
    is_bundled = models.BooleanField(default=False, editable=False)
    # Staff renamed, moved or hid it. A load may still update its files, and leaves the rest.
    is_rearranged = models.BooleanField(default=False, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Track(Described):
    assumes = models.TextField(blank=True)
    # Slugs and not keys, because a folder may name a track that is loaded later, or never.
    after = models.JSONField(default=list, blank=True)
    files = models.JSONField(default=dict, editable=False)
    # Of the files that edits in admin replaced, so that those edits can be undone.
    former_digests = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["order", "slug"]

    def replace_files(self, files: Mapping[str, str]) -> None:
        self.former_digests = sorted({*self.former_digests, digest(shared_files(self.files))})
        self.files = dict(files)
        self.save()

    def once_had(self, shared: Mapping[str, str]) -> bool:
        return digest(shared) in self.former_digests


class LessonQuerySet(models.QuerySet["Lesson"]):
    def ever_published(self) -> "LessonQuerySet":
        return self.filter(published__isnull=False)

    def listed(self) -> "LessonQuerySet":
        return self.ever_published().filter(is_listed=True)

    def named(self, slug: str) -> "LessonQuerySet":
        once = FormerSlug.objects.filter(slug=slug).values("lesson_id")
        return self.filter(Q(slug=slug) | Q(pk__in=once))


class Lesson(Described):
    track = models.ForeignKey(Track, models.PROTECT, related_name="lessons")
    is_listed = models.BooleanField(
        "listed",
        default=True,
        help_text="Untick to unpublish it. Learners keep their work, and links say what happened.",
    )
    published = models.ForeignKey(
        "Revision", models.RESTRICT, null=True, editable=False, related_name="+"
    )
    unpublished = models.ForeignKey(
        "Revision", models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = LessonQuerySet.as_manager()

    class Meta:
        ordering = ["track__order", "track__slug", "order", "slug"]

    def get_absolute_url(self) -> str:
        return reverse("lesson", args=[self.slug])

    def clean(self) -> None:
        if self.slug.lower() == PLAYGROUND and not Lesson.objects.filter(
            pk=self.pk, slug=self.slug
        ):
            raise ValidationError({"slug": "This slug is the playground's. Choose another."})

    @property
    def source(self) -> LessonSource:
        """What learners get."""
        if self.published is None:
            raise Revision.DoesNotExist(f"{self.slug} has no published revision")
        return self.published.source

    @property
    def latest(self) -> "Revision":
        """What staff edit."""
        if revision := self.unpublished or self.published:
            return revision
        raise Revision.DoesNotExist(f"{self.slug} has no revision")

    @property
    def follows_its_track(self) -> bool:
        """If not, it has its own copy of a track's files, and the track's edits pass it by."""
        return self.latest.source.track_files == shared_files(self.track.files)

    def differs_from(self, revision_ids: Collection[int]) -> bool:
        """Whether a learner who knows only those revisions would find the exercise changed."""
        if self.published_id in revision_ids:
            return False
        known = [
            revision.source.exercise for revision in self.revisions.filter(pk__in=revision_ids)
        ]
        return bool(known) and self.source.exercise not in known


class FormerSlug(models.Model):
    """Keeps the links to a lesson working after it is renamed."""

    slug = models.SlugField(unique=True)
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="former_slugs")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug


class Revision(models.Model):
    """A lesson's files and its track's at one moment. They never change."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="revisions")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    note = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True, blank=True)
    files = models.JSONField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Revision {self.pk}"

    @cached_property
    def source(self) -> LessonSource:
        return LessonSource(self.files)


class Term(models.Model):
    """An entry of the glossary."""

    slug = models.SlugField(unique=True)
    term = models.CharField(max_length=200, help_text="Put a name from code in `backticks`.")
    also = models.TextField("other spellings", blank=True, help_text="One on each line.")
    text = models.TextField(help_text="Two or three plain sentences. `Backticks` mark code.")
    questions = models.TextField(
        blank=True,
        help_text="One on each line: what beginners ask that this answers. It helps the search.",
    )
    example = models.TextField(blank=True, help_text="A few lines of Python, on another subject.")
    lesson = models.ForeignKey(
        Lesson, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Teaches it."
    )
    is_listed = models.BooleanField(
        "listed", default=True, help_text="Untick to hide it. A deleted bundled entry comes back."
    )
    loaded_digest = models.CharField(max_length=64, blank=True, editable=False)
    is_bundled = models.BooleanField(default=False, editable=False)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["slug"]
        verbose_name = "glossary entry"
        verbose_name_plural = "glossary"

    def __str__(self) -> str:
        return self.term

    def clean(self) -> None:
        for name in ("also", "questions"):
            setattr(self, name, "\n".join(lines := _lines(getattr(self, name))))
            if any(len(line) > 200 for line in lines):
                raise ValidationError({name: "A line can have at most 200 characters."})
        self.example = self.example.replace("\r\n", "\n")
        if self.slug == "format":
            raise ValidationError({"slug": "The glossary's file uses this name. Choose another."})
        others = Term.objects.filter(is_listed=True).exclude(pk=self.pk) if self.is_listed else []
        owners = {
            glossary.key(s): each for each in others for s in (each.term, *each.other_spellings)
        }
        for spelling in (self.term, *self.other_spellings):
            if owner := owners.get(glossary.key(spelling)):
                raise ValidationError(f"The entry “{owner}” already has the spelling “{spelling}”.")

    @property
    def other_spellings(self) -> tuple[str, ...]:
        return _lines(self.also)

    def entry(self, lesson_slug: str) -> glossary.Entry:
        fields = {name: getattr(self, name) for name in ("slug", "term", "text", "example")}
        lists = {"also": self.other_spellings, "questions": _lines(self.questions)}
        return glossary.Entry(**fields, **lists, lesson=lesson_slug)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))
