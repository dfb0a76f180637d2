from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import UserChangeForm

from tutor.accounts.models import ADDRESS_TAKEN, User


class AddressForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}))
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_email(self) -> str:
        email: str = get_adapter().clean_email(self.cleaned_data["email"].lower())
        if email == self.user.email:
            raise forms.ValidationError("That is your address already.")
        if self.user.is_anothers_address(email):
            raise forms.ValidationError(ADDRESS_TAKEN)
        return email

    def clean_password(self) -> None:
        # Through allauth, so that its limit on guessing holds.
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise get_adapter().validation_error("incorrect_password")


class AdminUserForm(UserChangeForm[User]):
    grant_messages = forms.IntegerField(
        required=False,
        min_value=-1_000_000,
        max_value=1_000_000,
        help_text="Added to those that are left. A negative number takes unused ones back.",
    )


class AdminLoginForm(AdminAuthenticationForm):
    """Signs in through allauth, so that its limit on guessing holds for admin's form too."""

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            email, password = self.cleaned_data["username"], self.cleaned_data["password"]
            self.user_cache = get_adapter().authenticate(
                self.request, email=email, password=password
            )
            if self.user_cache is None:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data
