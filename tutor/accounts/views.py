import logging
import shlex

import stripe
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from lessons.pages.http import Request, learner, wants_json
from tutor.accounts import billing, export
from tutor.accounts.allowance import allowance_of
from tutor.accounts.models import Usage, User

logger = logging.getLogger(__name__)


@require_safe
@never_cache
@login_required
def usage(request: Request) -> HttpResponse:
    user = learner(request)
    allowance = allowance_of(user)
    if wants_json(request):
        return JsonResponse(
            {"plan": allowance.plan.slug, "used": allowance.used, "limit": allowance.limit}
        )
    command = f"{settings.MANAGE_COMMAND} set_plan {shlex.quote(user.email)} pro"
    context = {
        "allowance": allowance,
        "live": allowance_of(user, Usage.Kind.LIVE_RUN) if settings.LIVE_MODEL else None,
        "sells_pro": billing.is_set_up(),
        "command": command if settings.SITE_IS_LOOPBACK else None,
    }
    return render(request, "accounts/usage.html", context)


@require_safe
@never_cache
@login_required
def export_data(request: Request) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        export.document(learner(request)),
        content_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="agent-tutor.json"'},
    )


@login_required
def delete(request: Request) -> HttpResponse:
    user = learner(request)
    if request.method != "POST":
        return render(request, "accounts/delete.html")
    if User.objects.normalize_email(request.POST.get("email")) != user.email:
        return render(request, "accounts/delete.html", {"mistyped": True})
    try:
        billing.cancel_subscriptions(user)
    except stripe.StripeError as error:
        return _stripe_failed(request, error)
    logout(request)
    User.objects.filter(pk=user.pk).delete()
    messages.info(request, "Your account and all its work are deleted.")
    return redirect("course")


@require_POST
@login_required
def go_to_stripe(request: Request) -> HttpResponse:
    """To Checkout, or to the customer portal for someone who already pays."""
    if not billing.is_set_up():
        raise Http404
    user = learner(request)
    try:
        return redirect(billing.next_page(user, wants_portal="portal" in request.POST))
    except stripe.StripeError as error:
        return _stripe_failed(request, error)


@csrf_exempt
@require_POST
def stripe_webhook(request: Request) -> HttpResponse:
    if not billing.is_set_up():
        raise Http404
    try:
        billing.receive(request.body, request.headers.get("Stripe-Signature", ""))
    except (stripe.SignatureVerificationError, ValueError):
        return HttpResponse(status=400)
    except stripe.StripeError as error:
        logger.error("Stripe failed: %s", type(error).__name__)
        return HttpResponse(status=503)  # Stripe will send the event again.
    return HttpResponse()


def _stripe_failed(request: Request, error: stripe.StripeError) -> HttpResponse:
    logger.error("Stripe failed: %s", type(error).__name__)
    messages.error(request, "The payment service did not answer, so nothing changed. Try again.")
    return redirect("usage")
