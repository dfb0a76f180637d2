from datetime import timedelta

from django.db import models
from django.utils.timezone import now


class SentForm(models.Model):
    """A form that has been acted on, and the page that followed."""

    key = models.CharField(max_length=64, primary_key=True)
    location = models.TextField()
    sent_at = models.DateTimeField(default=now)

    def __str__(self) -> str:
        return self.key

    @classmethod
    def clear_old(cls) -> None:
        cls.objects.filter(sent_at__lt=now() - timedelta(hours=1)).delete()
