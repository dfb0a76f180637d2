from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from lessons.pages.forms import CodeForm, DraftForm
from lessons.pages.http import Request, once_published_lesson, refuse, refuse_form
from lessons.runs import drafts
from lessons.runs.connections import in_turn


@require_POST
@in_turn()
def save(request: Request, slug: str) -> HttpResponse:
    form = DraftForm(request.POST)
    if refusal := _refusal(request, form):
        return refusal
    try:
        draft = drafts.save(request.user, once_published_lesson(slug), **form.cleaned_data)
    except drafts.Conflict as conflict:
        theirs = {"version": conflict.draft.version, "code": conflict.draft.code}
        return JsonResponse(theirs, status=409)
    return JsonResponse({"version": draft.version})


@require_POST
@in_turn()
def keep(request: Request, slug: str) -> HttpResponse:
    form = CodeForm(request.POST)
    if refusal := _refusal(request, form):
        return refusal
    drafts.keep(request.user, once_published_lesson(slug), form.cleaned_data["code"])
    return JsonResponse({})


def _refusal(request: Request, form: CodeForm) -> HttpResponse | None:
    # A tab that stayed open while someone else signed in must not write into their account.
    if not request.user.is_authenticated or request.POST.get("user") != str(request.user.pk):
        return refuse(request, 401, "Sign in to save your work.")
    return None if form.is_valid() else refuse_form(request, form)
