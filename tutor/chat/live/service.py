"""The site's `LiveService`."""

from contextlib import AbstractContextManager
from uuid import UUID

from lessons.extensions import LiveRefused
from lessons.lab.worker.relay import Relay
from tutor.accounts import allowance
from tutor.accounts.models import Usage, User


class MeteredLiveService:
    def reserve(self, user: User, run_id: UUID) -> None:
        try:
            allowance.reserve_live_run(user, run_id)
        except allowance.Refused as refused:
            raise LiveRefused(str(refused), refused.status) from refused

    def runs_left(self, user: User) -> int | None:
        return allowance.allowance_of(user, Usage.Kind.LIVE_RUN).left

    def relay(self, run_id: UUID) -> AbstractContextManager[Relay]:
        from tutor.chat.live import relaying  # Or every command would wait for pydantic-ai.

        return relaying.relay(run_id)
