"""How many tutor messages an account has, and taking one of them."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from lessons.runs.pacing import keep_pace, lock_learner
from tutor.accounts.models import Plan, Usage, User

_GRACE = timedelta(seconds=30)


@dataclass(frozen=True)
class Allowance:
    plan: Plan
    used: int

    @property
    def limit(self) -> int | None:
        return self.plan.message_limit

    @property
    def left(self) -> int | None:
        return None if self.limit is None else max(self.limit - self.used, 0)

    @property
    def is_spent(self) -> bool:
        return self.left == 0


class AllowanceSpent(Exception):
    def __init__(self, allowance: Allowance) -> None:
        super().__init__(
            f"You have used all {allowance.limit} tutor messages of the {allowance.plan} plan. "
            "Run and the hints still work."
        )


def allowance_of(user: User) -> Allowance:
    return Allowance(Plan.objects.get(users=user), user.usage.counted().count())


@transaction.atomic
def reserve_message(user: User) -> Usage:
    lock_learner(user)
    if (allowance := allowance_of(user)).is_spent:
        raise AllowanceSpent(allowance)
    keep_pace(user.usage.all(), settings.CHAT_MESSAGES_PER_MINUTE, "messages")
    longest_reply = timedelta(seconds=settings.TUTOR_TIMEOUT_SECONDS)
    return user.usage.create(expires_at=timezone.now() + longest_reply + _GRACE)
