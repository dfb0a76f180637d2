"""The chat's part of an account's export."""

from typing import Any

from django.db.models import F, QuerySet

from tutor.chat.models import Message


def messages(user_id: int) -> QuerySet[Any, Any]:
    columns = ("created_at", "question", "reply", "model", "ending")
    return Message.objects.filter(user=user_id).values(*columns, slug=F("lesson__slug"))
