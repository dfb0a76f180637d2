"""Accounts, and the plans that they hold."""

from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Lower
from django.utils import timezone

from tutor.accounts.extensions import registered

ADDRESS_TAKEN = "Another account has this address."


class PlanQuerySet(models.QuerySet["Plan"]):
    def held_by(self, user_id: int | OuterRef) -> "PlanQuerySet":
        """An account's own plan, any that a source gives it, and PRO while paid for or granted."""
        users = User.objects.filter(pk=user_id if isinstance(user_id, int) else OuterRef(user_id))
        given = Q(plan=OuterRef("pk"))
        for source in registered.plan_sources:
            given |= source(OuterRef("pk"))
        lifted = Q(paid_until__gt=timezone.now()) | Q(pro_until__gte=timezone.localdate())
        return self.filter(
            Exists(users.filter(given)) | Q(Exists(users.filter(lifted)), pk=Plan.PRO)
        )

    def best_first(self, limit: str = "message_limit") -> "PlanQuerySet":
        limits = [F(name).desc(nulls_first=True) for name in (limit, "live_run_limit")]
        return self.order_by(limits[0], "-renews_monthly", limits[1], "-slug")


class Plan(models.Model):
    FREE = "free"
    PRO = "pro"

    slug = models.SlugField(primary_key=True)
    name = models.CharField(max_length=50)
    message_limit = models.PositiveIntegerField(
        null=True, blank=True, help_text="Tutor messages for each account. Empty means no limit."
    )
    live_run_limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        default=0,
        help_text="Runs against a real model. Empty means no limit.",
    )
    renews_monthly = models.BooleanField(
        default=False, help_text="Start both counts again on the first of each month (UTC)."
    )

    objects = PlanQuerySet.as_manager()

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
    # Here, and not in allauth's list of addresses, where it would open the account.
    pending_email = models.EmailField(blank=True, help_text="Asked for, and not yet confirmed.")
    plan = models.ForeignKey(
        Plan,
        models.PROTECT,
        default=Plan.FREE,
        related_name="users",
        verbose_name="own plan",
        help_text="A payment, a grant or a class can lift the account above it.",
    )
    extra_messages = models.PositiveIntegerField(
        default=0, help_text="All that were ever granted on top of the plan's."
    )
    pro_until = models.DateField("PRO until", null=True, blank=True, help_text="That day included.")

    stripe_customer = models.CharField(max_length=255, blank=True, db_index=True)
    former_stripe_customer = models.CharField(
        max_length=255, blank=True, help_text="One that other keys know, in case those come back."
    )
    stripe_email = models.EmailField(
        blank=True, help_text="The address that Stripe was last given."
    )
    stripe_checked_at = models.DateTimeField(null=True, blank=True)
    stripe_due_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When to ask Stripe again."
    )
    subscription_status = models.CharField(
        max_length=40, blank=True, help_text="Stripe's word for it. Empty if there has been none."
    )
    subscription_ends_at = models.DateTimeField(null=True, blank=True, help_text="If cancelled.")
    paid_until = models.DateTimeField(null=True, blank=True)

    is_active = models.BooleanField("active", default=True)
    is_staff = models.BooleanField("staff", default=False, help_text="May open the admin site.")
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_account_per_address")]

    def clean(self) -> None:
        self.email = UserManager.normalize_email(self.email)
        if self.is_anothers_address(self.email):
            raise ValidationError({"email": ADDRESS_TAKEN})

    def is_anothers_address(self, email: str) -> bool:
        others = User.objects.exclude(pk=self.pk)
        return any(
            others.filter(**{way: email}).exists() for way in ("email", "emailaddress__email")
        )

    @property
    def is_paying(self) -> bool:
        return self.paid_until is not None and self.paid_until > timezone.now()

    @property
    def has_failed_payment(self) -> bool:
        return self.subscription_status in ("past_due", "unpaid", "incomplete", "paused")

    @property
    def has_pro_grant(self) -> bool:
        return self.pro_until is not None and self.pro_until >= timezone.localdate()

    @property
    def has_confirmed_email(self) -> bool:
        return bool(self.emailaddress_set.filter(email=self.email, verified=True).exists())  # type: ignore[attr-defined]

    @property
    def must_confirm_email(self) -> bool:
        """Before the site spends money on this account."""
        if not settings.SENDS_MAIL or self.is_staff:
            return False
        return not self.emailaddress_set.filter(verified=True).exists()  # type: ignore[attr-defined]

    @property
    def current_plan(self) -> Plan:
        """The plan that the account is on, wherever that is shown."""
        return Plan.objects.held_by(self.pk).best_first()[0]
