"""What live runs need from the site, which hands it over through the LIVE_SERVICE setting."""

from contextlib import AbstractContextManager
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings

from lessons.lab.worker.relay import Relay
from lessons.runs.models import Run
from lessons.users import User


class LiveRefused(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class LiveService(Protocol):
    def reserve(self, run: Run) -> None:
        """Take the run from its learner's allowance, or raise LiveRefused."""

    def runs_left(self, user: User) -> int | None:
        """None if there is no limit."""

    def relay(self, run: Run) -> AbstractContextManager[Relay]: ...


def service() -> LiveService:
    return cast(LiveService, import_module(settings.LIVE_SERVICE))
