from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lessons.pages.http import Request, learner, wants_json
from tutor.accounts.allowance import allowance_of


@require_safe
@never_cache
@login_required
def usage(request: Request) -> HttpResponse:
    allowance = allowance_of(learner(request))
    if wants_json(request):
        return JsonResponse(
            {"plan": allowance.plan.slug, "used": allowance.used, "limit": allowance.limit}
        )
    return render(request, "accounts/usage.html", {"allowance": allowance})
