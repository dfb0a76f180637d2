"""All that higher apps may plug into accounts. They add to `registered` in `AppConfig.ready()`."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from django.db.models import OuterRef, Q, QuerySet
from django.http import HttpRequest


class PlanSource(Protocol):
    def __call__(self, plan: OuterRef) -> Q:
        """A filter for the users to whom it gives this plan."""


class ExportPart(Protocol):
    def __call__(self, user_id: int) -> QuerySet[Any, dict[str, Any]]:
        """What it holds about this account, as `values()`."""


class Invitation(Protocol):
    def __call__(self, request: HttpRequest) -> bool:
        """Whether this visitor may sign up where only the invited may."""


@dataclass(slots=True)
class Extensions:
    plan_sources: list[PlanSource] = field(default_factory=list)
    export_parts: dict[str, ExportPart] = field(default_factory=dict)  # By the export's key.
    invitations: list[Invitation] = field(default_factory=list)


registered = Extensions()
