"""What being in a class adds to an account."""

from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet

from tutor.classes.models import Membership


def gives_plan(plan: OuterRef) -> Q:
    return Q(classes__plan=plan)


def for_export(user_id: int) -> QuerySet[Any, Any]:
    return Membership.objects.filter(user=user_id).values("joined_at", name=F("classroom__name"))
