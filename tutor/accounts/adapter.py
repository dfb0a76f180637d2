"""This site's answers to allauth's questions."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from tutor.accounts import addresses, mail
from tutor.accounts.extensions import registered
from tutor.accounts.models import User
from tutor.accounts.resetting import reset_link

_LONGEST_ADDRESS = 254
_IF_YOURS = "If it is yours, sign in, or reset the password from the sign-in page."


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "email_password_mismatch": "That address and password do not match an account.",
        "email_taken": f"An account already has this address. {_IF_YOURS}",
        "enter_current_password": "That is not your current password.",
        "incorrect_password": "That is not your current password.",
        "too_many_login_attempts": "Too many failed login attempts. Try again in five minutes.",
        "unknown_email": "No account has this address.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        if settings.SIGNUP == "class":
            return any(is_invited(request) for is_invited in registered.invitations)
        return settings.SIGNUP == "open"

    def clean_email(self, email: str) -> str:
        if len(email) > _LONGEST_ADDRESS:  # allauth would cut it to fit.
            raise ValidationError(f"An address can have at most {_LONGEST_ADDRESS} characters.")
        return email

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth's includes the Host header, so each new port in that would buy more guesses.
        return str(credentials.get("email", credentials.get("username", ""))).lower()

    def should_send_confirmation_mail(self, *_: object, **__: object) -> bool:
        return False  # It would say that the mail was sent, whether or not it was.

    def post_login(self, request: HttpRequest, user: User, **login: Any) -> HttpResponse:
        if login["signup"] and user.must_confirm_email:
            addresses.send_link(request, user)
        response: HttpResponse = super().post_login(request, user, **login)
        return response

    def send_password_reset_mail(self, user: User, email: str, context: object) -> None:
        if not mail.send("reset", email, link=reset_link(user)):
            messages.error(self.request, mail.NOT_SENT)
            raise ImmediateHttpResponse(redirect("account_reset_password"))

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("usage")


class SocialAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    error_messages = {
        **DefaultSocialAccountAdapter.error_messages,
        "email_taken": (
            "An account already has this address. If it is yours, sign in with its password, then "
            "connect %s from your account page."
        ),
        "no_password": "Set a password first, or you would have no way to sign in.",
    }

    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        """With one address. GitHub lists them all, even those that nobody has confirmed."""
        offered = sociallogin.email_addresses
        email = form.cleaned_data["email"] if form else offered[0].email
        sociallogin.user.email = email
        sociallogin.email_addresses = [each for each in offered if each.email == email]
        user: User = super().save_user(request, sociallogin, form)
        return user
