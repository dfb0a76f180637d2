import json
import logging
import uuid
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.timezone import now

from lessons.catalog.models import Lesson, Revision
from lessons.extensions import registered
from lessons.lab.values.faults import Fault
from lessons.lab.values.report import Report, Verdict
from lessons.runs.fields import ProgramField, RepliesField
from lessons.runs.models.projects import Project, Workspace, in_one_workspace, within
from lessons.users import User, UserOrVisitor

logger = logging.getLogger(__name__)


class RunQuerySet(models.QuerySet["Run"]):
    def of(self, user: User | int, workspace: Workspace) -> "RunQuerySet":
        theirs = self.filter(user=user, **within(workspace)).by_learners()
        return theirs.exclude(kind__in=Run.UNLISTED_KINDS).order_by("-created_at")

    def by_learners(self) -> "RunQuerySet":
        return self.filter(is_trial=False)

    def queued(self) -> "RunQuerySet":
        return self.filter(state=Run.State.QUEUED).order_by("queued_at", "created_at")

    def graded(self) -> "RunQuerySet":
        return self.filter(kind=Run.Kind.GRADED)

    def unshared(self) -> "RunQuerySet":
        return self.filter(share=None)

    def of_own_code(self) -> "RunQuerySet":
        return self.exclude(kind__in=[Run.Kind.EXAMPLE, *Run.UNLISTED_KINDS])


class Run(models.Model):
    """One press of Run. With its revision, faults, seed and time zone it can be repeated."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    class Kind(models.TextChoices):
        GRADED = "graded"
        TALK = "talk", "Talk with the agent"
        LIVE = "live", "Talk with a real model"
        EXAMPLE = "example", "The lesson's own code"
        PLAY = "play", "In the playground"
        STEPS = "steps", "Repeated, to step through"
        WHAT_IF = "what_if", "With the learner's replies"
        TURN = "turn", "Halted, for the learner to reply"

    # Each only serves a view of another run.
    UNLISTED_KINDS = (Kind.STEPS, Kind.TURN)
    # None of these is an attempt at its lesson.
    UNCOUNTED_KINDS = (*UNLISTED_KINDS, Kind.EXAMPLE, Kind.WHAT_IF)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="runs", db_index=False
    )
    lesson = models.ForeignKey(
        Lesson, models.PROTECT, null=True, related_name="runs", db_index=False
    )
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, related_name="runs", db_index=False
    )
    # For a project's run, the revision whose world it had, if it had one.
    revision = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+")
    faults = models.JSONField(default=list, blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.GRADED)
    original = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="repeats",
        db_index=False,
        help_text="The run that it repeats.",
    )
    is_prepared = models.BooleanField(
        default=False, help_text="It is not graded, but begins as a graded run does."
    )
    replies = RepliesField(
        default=list, blank=True, help_text="Those that the model gave in place of its own."
    )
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
    seen_at = models.DateTimeField(
        null=True, blank=True, help_text="When its worker last said that it was still at it."
    )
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
            models.Index(
                fields=["project", "-created_at"],
                condition=Q(project__isnull=False),
                name="runs_of_a_project",
            ),
            models.Index(
                fields=["original"], condition=Q(original__isnull=False), name="repeats_of_a_run"
            ),
            models.Index(fields=["verdict", "-created_at"]),
            models.Index(fields=["state", "queued_at"]),
            models.Index(fields=["created_at"], condition=Q(is_pruned=False), name="to_prune"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user"], condition=Q(state="running"), name="one_run_at_a_time"
            ),
            in_one_workspace("run_in_one_workspace"),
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
        if self.is_trial or self.project_id:
            return False
        return any(each.may_view(user, self.user_id) for each in registered.run_viewers)

    def timezone_for(self, user: UserOrVisitor) -> str:
        """That of the learner's own clock, unless someone else is looking and has another."""
        if not user.is_authenticated or user.pk == self.user_id:
            return self.timezone
        zones = (each.timezone_for(user, self.user_id) for each in registered.run_viewers)
        return next(filter(None, zones), self.timezone)

    @property
    def is_graded(self) -> bool:
        return self.kind == self.Kind.GRADED

    @property
    def workspace(self) -> Workspace | None:
        return self.project or self.lesson

    @property
    def fault(self) -> Fault | None:
        return next(map(Fault.model_validate, self.faults), None)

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
        replies = json.dumps(self.replies) if self.replies else ""
        size = len((self.program.to_json() + self.message + replies + text).encode())
        return {"report_json": text, "size": size}


class Share(models.Model):
    """A link at which anyone can read one run of a project. To withdraw it is to delete it."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="share")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="shares")
    token = models.CharField(max_length=32, unique=True, editable=False)
    created_at = models.DateTimeField(default=now)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "shared run"

    def __str__(self) -> str:
        return f"Shared run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("shared_run", args=[self.token])

    @property
    def link(self) -> str:
        return f"{settings.SITE_URL}{self.get_absolute_url()}"
