"""What real models may cost, and what each use did cost."""

from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q, Sum
from django.utils import timezone

from lessons.runs.models import TotalsQuerySet
from tutor.accounts.models.users import Plan, User
from tutor.accounts.pricing import Tokens, published_cost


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
        row = Usage.objects.filter(pk=self.pk)
        # A live run that is tried again, or a reply that is read late, is settled twice.
        is_repeated = row.exclude(state=self.State.RESERVED).exists()
        row.update(
            state=self.State.CHARGED if counts else self.State.RELEASED,
            model=model,
            failure=failure[:200],
            input_tokens=self.input_tokens + tokens.read,
            output_tokens=self.output_tokens + tokens.written,
            cost=self.cost + cost,
        )
        UsageTotal.objects.add(
            {"kind": self.kind},
            uses=int(not is_repeated),
            failures=int(bool(failure)),
            input_tokens=tokens.read,
            output_tokens=tokens.written,
            cost=cost,
        )


class UsageTotal(models.Model):
    """The ledger's sums, so that a scrape of the metrics need not read all of it."""

    kind = models.CharField(max_length=10, primary_key=True)
    uses = models.PositiveBigIntegerField(default=0)
    failures = models.PositiveBigIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=15, decimal_places=6, default=0)

    objects = TotalsQuerySet["UsageTotal"].as_manager()

    def __str__(self) -> str:
        return f"{self.uses} uses: {self.kind}"
