import shlex
from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.pages.http import Request, signed_in_user, wants_json
from tutor.accounts import export
from tutor.accounts.allowance import allowance_of
from tutor.accounts.billing import checkout, client, subscriptions
from tutor.accounts.models import Plan, Usage, User
from tutor.accounts.views.payment import stripe_failed


@require_safe
@never_cache
@login_required
def usage(request: Request) -> HttpResponse:
    user = signed_in_user(request)
    if {"paid", "managed"} & set(request.GET) and client.is_set_up() and user.stripe_customer:
        with suppress(client.StripeFailed):  # Back from Stripe, perhaps ahead of its event.
            subscriptions.refresh(user)
    plan, allowance = user.current_plan, allowance_of(user)
    if wants_json(request):
        return JsonResponse({"plan": plan.slug, "used": allowance.used, "limit": allowance.limit})
    command = f"{settings.MANAGE_COMMAND} set_plan {shlex.quote(user.email)} pro"
    context = {
        "plan": plan,
        "holds_pro": Plan.objects.held_by(user.pk).filter(pk=Plan.PRO).exists(),
        "allowance": allowance,
        "live": allowance_of(user, Usage.Kind.LIVE_RUN) if settings.LIVE_MODEL else None,
        "sells_pro": client.is_set_up(),
        "command": command if settings.SITE_IS_LOOPBACK else None,
    }
    return render(request, "accounts/usage.html", context)


@require_safe
@never_cache
@login_required
def export_data(request: Request) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        export.document(signed_in_user(request)),
        content_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="agent-tutor.json"'},
    )


@login_required
def delete(request: Request) -> HttpResponse:
    user = signed_in_user(request)
    if request.method != "POST":
        return render(request, "accounts/delete.html")
    if User.objects.normalize_email(request.POST.get("email")) != user.email:
        return render(request, "accounts/delete.html", {"mistyped": True})
    try:
        checkout.stop_charging(user)
    except client.StripeFailed:
        return stripe_failed(request)
    logout(request)
    User.objects.filter(pk=user.pk).delete()
    messages.info(request, "Your account and all its work are deleted.")
    return redirect("course")
