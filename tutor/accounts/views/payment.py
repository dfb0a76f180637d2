from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from lessons.pages.http import signed_in_user
from tutor.accounts.billing import checkout, client, subscriptions


@require_POST
@login_required
def go_to_stripe(request: HttpRequest) -> HttpResponse:
    if not client.is_set_up():
        raise Http404
    try:
        return redirect(
            checkout.next_page(signed_in_user(request), wants_portal="portal" in request.POST)
        )
    except client.StripeFailed:
        return stripe_failed(request)


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    if not client.is_set_up():
        raise Http404
    try:
        subscriptions.receive(request.body, request.headers.get("Stripe-Signature", ""))
    except subscriptions.BadEvent:
        return HttpResponse(status=400)
    except client.StripeFailed:
        return HttpResponse(status=503)  # Stripe will send the event again.
    return HttpResponse()


def stripe_failed(request: HttpRequest) -> HttpResponse:
    messages.error(request, "The payment service did not answer, so nothing changed. Try again.")
    return redirect("usage")
