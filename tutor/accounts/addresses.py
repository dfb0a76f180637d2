"""An account's address. A new one opens nothing and reserves nothing until it is confirmed."""

from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from tutor.accounts import mail
from tutor.accounts.models import User


class _ChangeTokens(PasswordResetTokenGenerator):
    """A link ends when it is used, when another address is asked for, or with the password."""

    key_salt = "tutor.accounts.addresses"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk} {user.password} {user.email} {user.pending_email} {timestamp}"


change_tokens = _ChangeTokens()


class Taken(Exception):
    """Another account got the address first."""


def ask_to_change(request: HttpRequest, user: User, email: str) -> None:
    if not settings.SENDS_MAIL:  # No address on such a site can be confirmed.
        change(user, email, is_confirmed=False)
        messages.success(request, f"Your address is now {email}.")
        return
    user.pending_email = email
    user.save(update_fields=["pending_email"])
    send_link(request, user)


def remove_second(user: User, email: str) -> None:
    """Release 0.1 let an account confirm several."""
    EmailAddress.objects.filter(user=user, email=email).exclude(email=user.email).delete()


def cancel_change(user: User) -> None:
    User.objects.filter(pk=user.pk).update(pending_email="")


def send_link(request: HttpRequest, user: User) -> None:
    """To whichever address awaits confirmation. The learner is told one thing: how that went."""
    to = user.pending_email or user.email
    pause = {"action": "send_link", "key": f"{user.pk} {to}"}
    if not ratelimit.consume(request, **pause):
        wait = "You can ask for another three minutes after that one."
        messages.warning(request, f"A link has just gone to {to}. Look in your spam folder. {wait}")
        return
    if not mail.send("confirm", to, link=settings.SITE_URL + _link_path(user), user=user):
        ratelimit.clear(request, **pause)
        messages.error(request, mail.NOT_SENT)
        return
    messages.info(request, f"We sent a link to {to}. Open it to confirm the address.")
    if user.pending_email:
        mail.send("change_asked", user.email, new=_new_address_to_tell(user))


def _link_path(user: User) -> str:
    if user.pending_email:
        return reverse("confirm_address", args=[user.pk, change_tokens.make_token(user)])
    address = EmailAddress.objects.get_or_create(user=user, email=user.email)[0]
    return reverse("account_confirm_email", args=[EmailConfirmationHMAC(address).key])


def confirm_change(user: User) -> None:
    old, new = user.email, _new_address_to_tell(user)
    change(user, user.pending_email, is_confirmed=True)
    mail.send("changed", old, new=new)


def _new_address_to_tell(user: User) -> str:
    """An old address that was never confirmed may be a stranger's."""
    return user.pending_email if user.has_confirmed_email else ""


def change(user: User, email: str, *, is_confirmed: bool) -> None:
    """It becomes the only address that signs in or resets the password."""
    if user.is_anothers_address(email):
        raise Taken
    user.email, user.pending_email = email, ""
    user.stripe_due_at = timezone.now() if user.stripe_customer else None
    try:
        with transaction.atomic():
            user.save(update_fields=["email", "pending_email", "stripe_due_at"])
            EmailAddress.objects.filter(user=user).exclude(email=email).delete()
            state = {"primary": True, "verified": True} if is_confirmed else {"primary": True}
            EmailAddress.objects.update_or_create(user=user, email=email, defaults=state)
    except IntegrityError as error:
        raise Taken from error


def after_password_reset(user: User, **_: object) -> None:
    """Someone else may have signed up with this address. Its owner has now taken the account, so
    no other way in may last."""
    cancel_change(user)
    if settings.SENDS_MAIL and not user.has_confirmed_email:
        user.socialaccount_set.all().delete()  # type: ignore[attr-defined]
        EmailAddress.objects.filter(user=user).exclude(email=user.email).delete()
