"""Sessions in the database. Anyone can make a visitor's, so those are few and short-lived."""

from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.utils import timezone

VISITORS_KEPT = 500
VISITOR_AGE = timedelta(hours=2)


class SessionStore(db.SessionStore):
    """Its name salts each session's signature, so another name would sign everyone out."""

    def get_session_cookie_age(self) -> int:
        if SESSION_KEY in self:
            return super().get_session_cookie_age()
        return int(VISITOR_AGE.total_seconds())

    def create(self) -> None:
        super().create()
        # A visitor's is known by its early end, so a sign-in's last two hours may be cut too.
        ending = self.model.objects.filter(expire_date__lte=timezone.now() + VISITOR_AGE)
        ends = ending.order_by("-expire_date").values_list("expire_date", flat=True)
        for too_old in ends[VISITORS_KEPT : VISITORS_KEPT + 1]:
            ending.filter(expire_date__lte=too_old).delete()
