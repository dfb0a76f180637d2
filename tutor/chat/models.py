from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from lessons.catalog.models import Lesson


class Message(models.Model):
    """A learner's question and the tutor's reply. A reply that fails leaves none."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="chat_messages")
    lesson = models.ForeignKey(Lesson, models.PROTECT, related_name="+")
    question = models.TextField()
    reply = models.TextField()
    model = models.CharField(max_length=200, blank=True, help_text="Empty for the built-in coach.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "lesson", "-created_at"])]

    def __str__(self) -> str:
        return f"Message {self.pk}"

    @classmethod
    def latest(cls, user_id: int, lesson: Lesson, count: int) -> list[Self]:
        """Oldest first."""
        messages = cls.objects.filter(user_id=user_id, lesson=lesson).order_by("-created_at")
        return list(messages[:count])[::-1]
