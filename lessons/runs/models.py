import logging
import uuid
from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.timezone import now

from lessons.catalog.models import Lesson, Revision
from lessons.extensions import registered
from lessons.lab.values.report import Report, Verdict
from lessons.runs.fields import ProgramField
from lessons.users import User, UserOrVisitor

logger = logging.getLogger(__name__)


class RunQuerySet(models.QuerySet["Run"]):
    def of(self, user: User | int, lesson: Lesson | int) -> "RunQuerySet":
        return self.filter(user=user, lesson=lesson).by_learners().order_by("-created_at")

    def by_learners(self) -> "RunQuerySet":
        return self.filter(is_trial=False)

    def queued(self) -> "RunQuerySet":
        return self.filter(state=Run.State.QUEUED).order_by("queued_at", "created_at")

    def graded(self) -> "RunQuerySet":
        return self.filter(kind=Run.Kind.GRADED)

    def of_own_code(self) -> "RunQuerySet":
        return self.exclude(kind=Run.Kind.EXAMPLE)


class Run(models.Model):
    """One press of Run. With its revision, seed and time zone it can be repeated."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    class Kind(models.TextChoices):
        GRADED = "graded"
        TALK = "talk", "Talk with the agent"
        LIVE = "live", "Talk with a real model"
        EXAMPLE = "example", "The lesson's own code"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="runs", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.PROTECT, related_name="runs", db_index=False)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.GRADED)
    is_trial = models.BooleanField(
        "trial", default=False, help_text="Staff were trying a revision. It counts for nothing."
    )
    message = models.TextField(blank=True, help_text="What the learner said to their agent.")
    seed = models.PositiveIntegerField()
    timezone = models.CharField(max_length=64, default="UTC")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=now)
    # Its place in the queue. It moves back each time that another run of its learner ends.
    queued_at = models.DateTimeField(default=now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    is_pruned = models.BooleanField(default=False, help_text="Its trace has been removed.")

    verdict = models.CharField(max_length=12, blank=True, choices=[(v.value,) * 2 for v in Verdict])
    program = ProgramField(editable=False)
    report_json = models.TextField(blank=True)
    size = models.PositiveIntegerField(default=0, help_text="Bytes stored, once it is done.")

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["-created_at"]),
            models.Index(fields=["user", "-created_at", "size"]),
            models.Index(fields=["user", "lesson", "-created_at"]),
            models.Index(fields=["lesson", "-created_at"]),
            models.Index(fields=["verdict", "-created_at"]),
            models.Index(fields=["state", "queued_at"]),
            models.Index(fields=["created_at"], condition=Q(is_pruned=False), name="to_prune"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user"], condition=Q(state="running"), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    def is_visible_to(self, user: UserOrVisitor) -> bool:
        if not user.is_authenticated:
            return False
        if user.pk == self.user_id or user.is_superuser:
            return True
        if user.is_staff and user.has_perm("runs.view_run"):
            return True
        viewers = registered.run_viewers
        return not self.is_trial and any(each.may_view(user, self.user_id) for each in viewers)

    def timezone_for(self, user: UserOrVisitor) -> str:
        """That of the learner's own clock, unless someone else is looking and has another."""
        if not user.is_authenticated or user.pk == self.user_id:
            return self.timezone
        zones = (each.timezone_for(user, self.user_id) for each in registered.run_viewers)
        return next(filter(None, zones), self.timezone)

    @property
    def is_graded(self) -> bool:
        return self.kind == self.Kind.GRADED

    @cached_property
    def report(self) -> Report | None:
        try:
            return Report.from_stored(self.report_json) if self.report_json else None
        except ValueError:
            logger.error("The stored report of %s is damaged", self)
            message = "This run's report is damaged, and cannot be shown. Run the program again."
            return Report(verdict=Verdict.UNAVAILABLE, message=message)

    def storing(self, report: Report) -> dict[str, object]:
        """The columns that hold a report."""
        text = report.to_stored()
        size = len((self.program.to_json() + self.message + text).encode())
        return {"report_json": text, "size": size}


class Progress(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="progress")
    lesson = models.ForeignKey(Lesson, models.PROTECT, related_name="progress")
    passed_at = models.DateTimeField(null=True, blank=True)
    hints_open = models.PositiveSmallIntegerField(default=0)
    is_solution_open = models.BooleanField(default=False)
    reset_at = models.DateTimeField(null=True, blank=True)

    # The record, which a learner's reset leaves alone.
    first_passed_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0, help_text="Up to the first pass.")
    most_hints_open = models.PositiveSmallIntegerField(default=0)
    saw_solution = models.BooleanField(default=False)
    saw_solution_first = models.BooleanField(default=False)
    graded_runs = models.PositiveIntegerField(default=0)
    talks = models.PositiveIntegerField(default=0, help_text="Runs that talked to their agent.")

    class Meta:
        verbose_name_plural = "progress"
        constraints = [models.UniqueConstraint(fields=["user", "lesson"], name="one_progress_each")]

    def __str__(self) -> str:
        return f"Progress {self.pk}"


class FailureCount(models.Model):
    """How often a learner's runs failed in one way. It spares the figures reading any report."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    lesson = models.ForeignKey(
        Lesson, models.PROTECT, related_name="failure_counts", db_index=False
    )
    failed_check = models.CharField(max_length=200)
    pattern = models.CharField(max_length=200, help_text="The message, less what varies in it.")
    times = models.PositiveIntegerField(default=1)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lesson", "failed_check", "pattern", "user"], name="one_failure_count_each"
            )
        ]

    def __str__(self) -> str:
        return self.pattern


class Draft(models.Model):
    """What a learner's editor holds. `version` rises with each save."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="drafts")
    lesson = models.ForeignKey(Lesson, models.PROTECT, related_name="+")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    program = ProgramField(editable=False)
    version = models.PositiveIntegerField(default=0)
    saved_at = models.DateTimeField(default=now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "lesson"], name="one_draft_each")]

    def __str__(self) -> str:
        return f"Draft {self.pk}"


class Snapshot(models.Model):
    """A program that was about to be replaced, kept in the history beside the runs."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="snapshots")
    lesson = models.ForeignKey(Lesson, models.PROTECT, related_name="+")
    program = ProgramField(editable=False)
    created_at = models.DateTimeField(default=now)

    class Meta:
        indexes = [models.Index(fields=["user", "lesson", "-created_at"])]

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=now() - Worker.SILENCE)

    def ready(self) -> "WorkerQuerySet":
        return self.alive().filter(is_ready=True)


class Worker(models.Model):
    """A Celery worker's last sign of life."""

    HEARTBEAT = timedelta(seconds=2)
    SILENCE = timedelta(seconds=10)

    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    is_ready = models.BooleanField(default=False)
    problem = models.TextField(blank=True, help_text="Why its sandbox does not start.")

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
