"""How many tutor messages and live runs an account has, and taking one of them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from lessons.runs.models import Run
from lessons.runs.pacing import keep_pace, lock_learner
from tutor.accounts.models import Budget, Plan, Usage, User

FEW = 5
_GRACE = timedelta(seconds=10)


@dataclass(frozen=True)
class Allowance:
    plan: Plan
    used: int
    limit: int | None
    renews_at: datetime | None

    @property
    def left(self) -> int | None:
        return None if self.limit is None else max(self.limit - self.used, 0)

    @property
    def is_spent(self) -> bool:
        return self.left == 0

    @property
    def is_low(self) -> bool:
        return self.left is not None and self.left <= FEW


class Refused(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def allowance_of(user: User, kind: str = Usage.Kind.MESSAGE) -> Allowance:
    user = User.objects.select_related("plan").get(pk=user.pk)
    plan = user.current_plan
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    this_period = Q(created_at__gte=month) if plan.renews_monthly else Q(pk__isnull=False)
    counts = (
        user.usage.counted()
        .filter(kind=kind)
        .aggregate(
            used=Count("pk", filter=this_period),
            granted=Count("pk", filter=Q(is_granted=True)),
            from_plan=Count("pk", filter=this_period & Q(is_granted=False)),
        )
    )
    limit = plan.message_limit if kind == Usage.Kind.MESSAGE else plan.live_run_limit
    grant_left = max(user.extra_messages - counts["granted"], 0)
    if limit is not None and kind == Usage.Kind.MESSAGE and (grant_left or counts["granted"]):
        # A grant must help even someone who is far past the limit, after a time on PRO.
        limit = counts["used"] + max(limit - counts["from_plan"], 0) + grant_left
    renews_at = (month + timedelta(days=32)).replace(day=1) if plan.renews_monthly else None
    return Allowance(plan, counts["used"], limit, renews_at)


@transaction.atomic
def reserve_message(user: User) -> Usage:
    lock_learner(user)
    allowance = _require(user, Usage.Kind.MESSAGE, "tutor messages", bool(settings.TUTOR_MODEL))
    messages = user.usage.filter(kind=Usage.Kind.MESSAGE)
    keep_pace(messages, settings.CHAT_MESSAGES_PER_MINUTE, "messages")
    in_plan = allowance.plan.message_limit
    return user.usage.create(
        expires_at=timezone.now() + timedelta(seconds=settings.TUTOR_TIMEOUT_SECONDS) + _GRACE,
        is_granted=in_plan is not None and allowance.used >= in_plan,
    )


@transaction.atomic
def reserve_live_run(run: Run) -> Usage:
    lock_learner(run.user)
    _require(run.user, Usage.Kind.LIVE_RUN, "live runs", costs_money=True)
    # It is held for as long as its run is under way, and no longer.
    return run.user.usage.create(kind=Usage.Kind.LIVE_RUN, run=run, expires_at=timezone.now())


def _require(user: User, kind: str, things: str, costs_money: bool) -> Allowance:
    allowance = allowance_of(user, kind)
    if allowance.is_spent:
        more = f" More come on {allowance.renews_at:%-d %B}." if allowance.renews_at else ""
        raise Refused(
            f"You have used all {allowance.limit} {things} of the {allowance.plan} plan.{more} "
            "Run and the hints still work.",
            status=402,
        )
    if costs_money and user.must_confirm_email:
        raise Refused(
            "Confirm your email address first, with the link that we sent you. Your account page "
            "can send it again. Run and the hints already work.",
            status=409,
        )
    if costs_money and Budget.current().is_spent():
        raise Refused(
            "This site has reached today's spending cap for real models. Nothing was counted, and "
            "Run and the hints still work. Try again after midnight UTC.",
            status=503,
        )
    return allowance
