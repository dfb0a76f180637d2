from allauth.account import views as allauth_views
from allauth.decorators import rate_limit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from lessons.pages.http import signed_in_user
from tutor.accounts import addresses
from tutor.accounts.forms import AddressForm
from tutor.accounts.models import ADDRESS_TAKEN, User


@never_cache
@login_required
@rate_limit(action="manage_email")  # type: ignore[untyped-decorator]
def change(request: HttpRequest) -> HttpResponse:
    """In place of allauth's page, which would let an account collect addresses."""
    user = signed_in_user(request)
    if "second" in request.POST:
        addresses.remove_second(user, request.POST["second"].replace("\0", ""))
        return redirect("usage")
    if "action_remove" in request.POST:
        addresses.cancel_change(user)
        return redirect("usage")
    if "action_send" in request.POST:
        if user.pending_email or user.must_confirm_email:
            addresses.send_link(request, user)
        return redirect("usage")
    form = AddressForm(user, request.POST or None)
    if form.is_valid():
        try:
            addresses.ask_to_change(request, user, form.cleaned_data["email"])
        except addresses.Taken:
            messages.error(request, ADDRESS_TAKEN)
        return redirect("usage")
    context = {"form": form, "sends_mail": settings.SENDS_MAIL}
    return render(request, "accounts/address.html", context)


@never_cache
def confirm_change(request: HttpRequest, id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=id, is_active=True).exclude(pending_email="").first()
    if not (user and addresses.change_tokens.check_token(user, token)):
        return render(request, "account/email_confirm.html")
    if request.method != "POST":
        return render(request, "account/email_confirm.html", {"email": user.pending_email})
    try:
        addresses.confirm_change(user)
    except addresses.Taken:
        addresses.cancel_change(user)
        messages.error(request, f"{ADDRESS_TAKEN} Yours has not changed.")
    else:
        messages.success(request, f"Your address is now {user.email}.")
    return redirect("usage")


def confirm_first(request: HttpRequest, key: str) -> HttpResponse:
    try:
        response: HttpResponse = allauth_views.confirm_email(request, key=key)
    except Http404:  # Its answer to a second click.
        return render(request, "account/email_confirm.html")
    return response
