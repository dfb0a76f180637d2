from typing import Any, ClassVar

from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone


class Plan(models.Model):
    FREE = "free"

    slug = models.SlugField(primary_key=True)
    name = models.CharField(max_length=50)
    message_limit = models.PositiveIntegerField(
        null=True, blank=True, help_text="Tutor messages for each account. Empty means no limit."
    )

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class UserManager(BaseUserManager["User"]):
    @classmethod
    def normalize_email(cls, email: str | None) -> str:
        return (email or "").strip().lower()

    def get_by_natural_key(self, email: str | None) -> "User":
        return self.get(email=self.normalize_email(email))

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=self.normalize_email(email), **fields)
        user.set_password(password)
        user.save(using=self._db)
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True, **fields)


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    plan = models.ForeignKey(Plan, models.PROTECT, default=Plan.FREE, related_name="users")
    is_active = models.BooleanField("active", default=True)
    is_staff = models.BooleanField("staff", default=False, help_text="May open the admin site.")
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_account_per_address")]

    def clean(self) -> None:
        self.email = UserManager.normalize_email(self.email)


class UsageQuerySet(models.QuerySet["Usage"]):
    def counted(self) -> "UsageQuerySet":
        held = Q(state=Usage.State.RESERVED, expires_at__gt=timezone.now())
        return self.filter(Q(state=Usage.State.CHARGED) | held)


class Usage(models.Model):
    """The ledger: one row for each tutor message, reserved first and then charged or released."""

    class State(models.TextChoices):
        RESERVED = "reserved"
        CHARGED = "charged"
        RELEASED = "released"

    user = models.ForeignKey(User, models.CASCADE, related_name="usage")
    state = models.CharField(max_length=10, choices=State, default=State.RESERVED)
    created_at = models.DateTimeField(default=timezone.now)
    # A reservation lapses, so that a process killed in mid-reply charges nothing.
    expires_at = models.DateTimeField()
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)

    objects = UsageQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "usage"
        indexes = [models.Index(fields=["user", "created_at"])]

    def __str__(self) -> str:
        return f"Message {self.pk} ({self.state})"

    def charge(self, input_tokens: int = 0, output_tokens: int = 0) -> None:
        self.state = self.State.CHARGED
        self.input_tokens, self.output_tokens = input_tokens, output_tokens
        self.save(update_fields=["state", "input_tokens", "output_tokens"])

    def release(self) -> None:
        self.state = self.State.RELEASED
        self.save(update_fields=["state"])
