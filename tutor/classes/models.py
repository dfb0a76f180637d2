import secrets
from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.db import models
from django.urls import reverse
from django.utils.timezone import now

from lessons.catalog.models import Lesson
from tutor.accounts.models import User

# Nothing that looks like something else, because a class may copy the link from a board.
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_join_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(12))


def teachers() -> models.QuerySet[User]:
    """Those who have the role, without which being named in a class grants nothing."""
    having = ModelBackend().with_perm
    allowed = having("classes.view_classroom") | having("classes.change_classroom")
    return allowed.filter(is_staff=True)


class ClassroomQuerySet(models.QuerySet["Classroom"]):
    def open_to(self, user: User) -> "ClassroomQuerySet":
        """Those whose learners' work this user may see."""
        return self.all() if user.is_superuser else self.taught_by(user)

    def taught_by(self, user: User) -> "ClassroomQuerySet":
        return (
            self.filter(instructors__in=teachers().filter(pk=user.pk))
            if user.is_staff
            else self.none()
        )

    def joined_by_code(self, code: str) -> "ClassroomQuerySet":
        return self.exclude(join_code="").filter(join_code=code.lower())


class Classroom(models.Model):
    name = models.CharField(max_length=100)
    instructors = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="classes_taught")
    members = models.ManyToManyField(
        settings.AUTH_USER_MODEL, through="Membership", related_name="classes"
    )
    join_code = models.CharField(
        max_length=20, blank=True, default=new_join_code, editable=False, db_index=True
    )
    plan = models.ForeignKey(
        "accounts.Plan",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="classes",
        help_text="Members get this plan if it allows more than their own.",
    )
    withholds_solutions = models.BooleanField(
        "withhold solutions",
        default=False,
        help_text="Members see a lesson's solution only once they have passed it.",
    )
    timezone = models.CharField(
        "time zone",
        max_length=64,
        default="UTC",
        help_text="Such as Europe/Madrid. Due dates end at midnight there.",
    )

    objects = ClassroomQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]
        verbose_name = "class"
        verbose_name_plural = "classes"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.pk])

    @property
    def join_url(self) -> str:
        return settings.SITE_URL + reverse("join", args=[self.join_code]) if self.join_code else ""

    def change_link(self, *, revoke: bool) -> None:
        """Either way, the old link stops working."""
        self.join_code = "" if revoke else new_join_code()
        self.save(update_fields=["join_code"])


class Membership(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "user"], name="joins_once")]

    def __str__(self) -> str:
        return f"Membership {self.pk}"


class Assignment(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="assignments")
    lesson = models.ForeignKey(
        Lesson, models.PROTECT, related_name="+", limit_choices_to={"published__isnull": False}
    )
    due = models.DateField(null=True, blank=True)

    class Meta:
        ordering = [models.F("due").asc(nulls_last=True), "lesson"]
        constraints = [
            models.UniqueConstraint(fields=["classroom", "lesson"], name="assigned_once")
        ]

    def __str__(self) -> str:
        return str(self.lesson)

    def is_withdrawn(self, passed_at: datetime | None) -> bool:
        """The lesson left the course before they passed it, so it is not held against them."""
        return not (passed_at or self.lesson.is_listed)

    def is_late(self, passed_at: datetime | None) -> bool:
        """Whether the pass came after the due date or, with no pass, whether that date is over."""
        if self.is_withdrawn(passed_at):
            return False
        day = (passed_at or now()).astimezone(ZoneInfo(self.classroom.timezone)).date()
        return self.due is not None and day > self.due
