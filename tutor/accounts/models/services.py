"""What the site keeps about outside services."""

from django.db import models


class StripePrice(models.Model):
    """A price that this site has sold PRO at. Any price of its product gives PRO too."""

    price = models.CharField(max_length=255, unique=True, help_text="Such as price_1Ab2.")
    product = models.CharField(max_length=255, blank=True, editable=False)

    class Meta:
        verbose_name = "Stripe price"

    def __str__(self) -> str:
        return self.price


class Fault(models.Model):
    """What went wrong with an outside service, the last time it was used. Status shows these."""

    service = models.CharField(max_length=50, primary_key=True)
    message = models.TextField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.service}: {self.message}"
