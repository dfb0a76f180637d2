from datetime import timedelta
from decimal import Decimal
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Sum
from django.db.models.functions import Lower
from django.utils import timezone

from tutor.accounts.extensions import registered
from tutor.accounts.pricing import Tokens, published_cost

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


class StripePrice(models.Model):
    """A price that this site has sold PRO at. Any price of its product gives PRO too."""

    price = models.CharField(max_length=255, unique=True, help_text="Such as price_1Ab2.")
    product = models.CharField(max_length=255, blank=True, editable=False)

    class Meta:
        verbose_name = "Stripe price"

    def __str__(self) -> str:
        return self.price


class Fault(models.Model):
    """What went wrong with an outside service, the last time it was used. Status shows these."""

    service = models.CharField(max_length=50, primary_key=True)
    message = models.TextField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.service}: {self.message}"


class Budget(models.Model):
    """The site's one row of spending rules. Amounts are US dollars."""

    daily_cap = models.DecimalField(
        max_digits=10,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Real models are refused once a day (UTC) has cost this. Empty means no cap.",
    )
    input_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text="For a million tokens read by a model whose price is not published.",
    )
    output_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text="For a million tokens written by such a model.",
    )

    class Meta:
        verbose_name_plural = "budget"

    def __str__(self) -> str:
        return "The budget"

    @classmethod
    def current(cls) -> "Budget":
        return cls.objects.order_by("pk").first() or cls()

    def is_spent(self) -> bool:
        if self.daily_cap is None:
            return False
        midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = Usage.objects.filter(created_at__gte=midnight)
        return bool(today.aggregate(spent=Sum("cost", default=0))["spent"] >= self.daily_cap)

    def cost_of(self, model: str, tokens: Tokens) -> Decimal:
        if (cost := published_cost(model, tokens)) is not None:
            return cost
        return Decimal(tokens.read * self.input_price + tokens.written * self.output_price) / 10**6

    def price_warnings(self) -> list[str]:
        """One for each of the site's models that is counted as free."""
        models = {settings.TUTOR_MODEL, settings.LIVE_MODEL} - {""}
        return [
            f"No price is known for {model}, so it counts as $0 and the daily cap never stops it. "
            "Unless it is free, set its prices under Budget in admin."
            for model in sorted(models)
            if not self.cost_of(model, Tokens(read=10**6, written=10**6))
        ]


class UsageQuerySet(models.QuerySet["Usage"]):
    def counted(self) -> "UsageQuerySet":
        under_way = Q(expires_at__gt=timezone.now()) | Q(run__state__in=["queued", "running"])
        held = Q(state=Usage.State.RESERVED) & under_way
        return self.filter(Q(state=Usage.State.CHARGED) | held)

    def clear_free_replies(self) -> None:
        """The coach's free replies have no limit. Their rows are needed only to keep the pace."""
        now = timezone.now()
        lately = (now - timedelta(hours=1), now - timedelta(minutes=2))
        self.filter(created_at__range=lately, state=Usage.State.RELEASED, model="").delete()


class Usage(models.Model):
    """The ledger: a row for each tutor message or live run, reserved, then charged or released."""

    class State(models.TextChoices):
        RESERVED = "reserved"
        CHARGED = "charged"
        RELEASED = "released"

    class Kind(models.TextChoices):
        MESSAGE = "message"
        LIVE_RUN = "live", "Live run"

    # What was spent stays on the books, without a name, when an account is deleted.
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="usage")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MESSAGE)
    run = models.ForeignKey("runs.Run", models.SET_NULL, null=True, blank=True, related_name="+")
    plan = models.ForeignKey(
        Plan,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="The plan that it was spent under.",
    )
    is_granted = models.BooleanField(default=False, help_text="Taken from the extra messages.")
    state = models.CharField(max_length=10, choices=State, default=State.RESERVED)
    created_at = models.DateTimeField(default=timezone.now)
    # A reservation lapses, so that a process killed in mid-reply charges nothing.
    expires_at = models.DateTimeField()
    model = models.CharField(max_length=200, blank=True)
    failure = models.CharField(
        max_length=200, blank=True, help_text="What went wrong, if anything."
    )
    cost = models.DecimalField(max_digits=12, decimal_places=6, default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)

    objects = UsageQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "usage"
        indexes = [models.Index(fields=["user", "created_at"]), models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk} ({self.state})"

    def settle(self, counts: bool, model: str, tokens: Tokens, failure: str = "") -> None:
        """The tokens are the operator's cost, whether or not the learner is charged."""
        cost = Budget.current().cost_of(model, tokens) if model else 0
        Usage.objects.filter(pk=self.pk).update(
            state=self.State.CHARGED if counts else self.State.RELEASED,
            model=model,
            failure=failure[:200],
            input_tokens=self.input_tokens + tokens.read,
            output_tokens=self.output_tokens + tokens.written,
            cost=self.cost + cost,
        )
