from typing import Any

from allauth.account.adapter import get_adapter
from django.contrib.admin.forms import AdminAuthenticationForm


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
