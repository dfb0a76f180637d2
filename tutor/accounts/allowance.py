"""How many tutor messages and live runs an account has, and taking one of them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from lessons.runs.pacing import keep_pace, lock_learner
from tutor.accounts.models import Budget, Plan, Usage, User

FEW = 5
_GRACE = timedelta(seconds=10)
_LIMITS: dict[str, str] = {
    Usage.Kind.MESSAGE: "message_limit",
    Usage.Kind.LIVE_RUN: "live_run_limit",
}
_THINGS: dict[str, str] = {Usage.Kind.MESSAGE: "tutor messages", Usage.Kind.LIVE_RUN: "live runs"}


@dataclass(frozen=True)
class Allowance:
    kind: str
    plan: Plan
    used: int
    limit: int | None
    renews_at: datetime | None
    grant_left: int = 0

    @property
    def left(self) -> int | None:
        return None if self.limit is None else max(self.limit - self.used, 0)

    @property
    def is_spent(self) -> bool:
        return self.left == 0

    @property
    def is_low(self) -> bool:
        return self.left is not None and self.left <= FEW

    @property
    def spent_notice(self) -> str:
        things = _THINGS[self.kind]
        sentences = [
            f"You have used all {self.limit} {things} of the {self.plan} plan."
            if self.limit
            else f"The {self.plan} plan has no {things}."
        ]
        if self.renews_at and self.limit:
            sentences.append(f"More come on {self.renews_at:%-d %B}.")
        if pro := _better_than(self.plan, self.kind).filter(pk=Plan.PRO).first():
            more = _limit_of(pro, self.kind)
            offer = "no limit" if more is None else f"{more}{' a month' * pro.renews_monthly}"
            sentences.append(f"{pro} has {offer}: your account page says how to get it.")
        return " ".join([*sentences, "Run and the hints still work."])


class Refused(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def allowance_of(user: User, kind: str = Usage.Kind.MESSAGE) -> Allowance:
    """The best of that kind, among the plans that the account holds."""
    best, *others = Plan.objects.held_by(user.pk).best_first(_LIMITS[kind])
    allowance = _under(best, user, kind)
    if allowance.is_spent and not best.renews_monthly:
        # A larger allowance that is gone for good must not hide one that comes every month.
        monthly = (_under(plan, user, kind) for plan in others if plan.renews_monthly)
        return next((each for each in monthly if not each.is_spent), allowance)
    return allowance


def grant_messages(user: User, count: int) -> None:
    """A negative count takes back what is unused."""
    count = max(count, -grant_left(user))
    User.objects.filter(pk=user.pk).update(extra_messages=F("extra_messages") + count)


def grant_left(user: User) -> int:
    granted = User.objects.values_list("extra_messages", flat=True).get(pk=user.pk)
    return max(granted - user.usage.counted().filter(is_granted=True).count(), 0) if granted else 0


def _under(plan: Plan, user: User, kind: str) -> Allowance:
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    renews_at = (month + timedelta(days=32)).replace(day=1) if plan.renews_monthly else None
    spent = user.usage.counted().filter(kind=kind).exclude(plan__in=_better_than(plan, kind))
    spent = spent.filter(created_at__gte=month) if plan.renews_monthly else spent
    counts = spent.aggregate(all=Count("pk"), granted=Count("pk", filter=Q(is_granted=True)))
    if (limit := _limit_of(plan, kind)) is None:
        return Allowance(kind, plan, counts["all"], None, renews_at)
    # Staff may have lowered the limit since, and nobody should see "31 of 30".
    used = min(counts["all"] - counts["granted"], limit) + counts["granted"]
    left = grant_left(user) if kind == Usage.Kind.MESSAGE else 0
    return Allowance(kind, plan, used, limit + counts["granted"] + left, renews_at, left)


def _limit_of(plan: Plan, kind: str) -> int | None:
    limit: int | None = getattr(plan, _LIMITS[kind])
    return limit


def _better_than(plan: Plan, kind: str) -> QuerySet[Plan]:
    """What was spent under one of these does not count against the plan."""
    if (limit := _limit_of(plan, kind)) is None:
        return Plan.objects.none()
    better = Q(**{f"{_LIMITS[kind]}__gt": limit}) | Q(**{_LIMITS[kind]: None})
    return Plan.objects.filter(better if plan.renews_monthly else better | Q(renews_monthly=True))


def reservation_time() -> timedelta:
    return timedelta(seconds=settings.TUTOR_TIMEOUT_SECONDS) + _GRACE


@transaction.atomic
def reserve_message(user: User) -> Usage:
    lock_learner(user)
    allowance = _require(user, Usage.Kind.MESSAGE, costs_money=bool(settings.TUTOR_MODEL))
    messages = user.usage.filter(kind=Usage.Kind.MESSAGE)
    keep_pace(messages, settings.CHAT_MESSAGES_PER_MINUTE, "messages")
    return user.usage.create(
        plan=allowance.plan,
        expires_at=timezone.now() + reservation_time(),
        is_granted=allowance.left == allowance.grant_left,
    )


@transaction.atomic
def reserve_live_run(user: User, run_id: UUID) -> Usage:
    lock_learner(user)
    allowance = _require(user, Usage.Kind.LIVE_RUN, costs_money=True)
    # It is held for as long as its run is under way, and no longer.
    return user.usage.create(
        kind=allowance.kind, plan=allowance.plan, run_id=run_id, expires_at=timezone.now()
    )


def _require(user: User, kind: str, *, costs_money: bool) -> Allowance:
    allowance = allowance_of(user, kind)
    if allowance.is_spent:
        raise Refused(allowance.spent_notice, status=402)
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
