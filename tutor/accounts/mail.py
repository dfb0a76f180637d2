"""Sending the site's mail. The words are in templates/account/email/."""

from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from lessons.runs.connections import release_connection
from tutor.accounts import faults

NOT_SENT = "The mail could not be sent. Ask for it again later."


def send(name: str, to: str, **context: Any) -> bool:
    """Whether the mail server took it. A template's first line is the subject."""
    if not settings.SENDS_MAIL:
        return False
    text = render_to_string(f"account/email/{name}.txt", {"site": settings.SITE_URL, **context})
    subject, _, body = text.strip().partition("\n")
    release_connection()
    try:
        send_mail(subject, f"{body.strip()}\n", None, [to])
    except (OSError, ValueError) as error:
        faults.report("Mail", f"It could not be sent ({type(error).__name__}). Check EMAIL_URL.")
        return False
    faults.clear("Mail")
    return True
