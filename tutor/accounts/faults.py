"""Telling the operator that an outside service fails: in the log, and on Status until it works."""

import logging

from django.utils import timezone

from tutor.accounts.models import Fault

logger = logging.getLogger(__name__)


def report(service: str, message: str) -> None:
    """The message must be in our own words, because a service's can quote a key."""
    logger.error("%s: %s", service, message)
    Fault.objects.update_or_create(
        service=service, defaults={"message": message, "seen_at": timezone.now()}
    )


def clear(service: str) -> None:
    if (fault := Fault.objects.filter(service=service)).exists():  # Reading takes no write lock.
        fault.delete()
