"""The site's chores. Every worker does them, on a thread of their own: Stripe may be slow."""

import threading
from datetime import timedelta
from typing import Any

from celery import signals
from django.conf import settings

from lessons.runs.repeating import repeat
from lessons.runs.tasks import scheduler
from tutor.accounts.models import Usage
from tutor.once.models import SentForm
from tutor.web.sessions import SessionStore

_PAUSE = timedelta(seconds=20)


def check_payments() -> None:
    if settings.STRIPE_SECRET_KEY:
        from tutor.accounts.billing import subscriptions  # Stripe's package is slow to import.

        subscriptions.refresh_those_due()


@signals.worker_init.connect  # type: ignore[untyped-decorator]
def begin_chores(**_: Any) -> None:
    chores = [
        SessionStore.clear_expired,
        Usage.objects.clear_free_replies,
        SentForm.clear_old,
        check_payments,
    ]
    threading.Thread(target=repeat, args=[chores, _PAUSE, scheduler.stopping], daemon=True).start()
