from django.http import HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_POST

from lessons.pages.http import (
    Request,
    first_error,
    is_from_another_account,
    published_lesson,
    refuse,
    refuse_another_account,
    refuse_too_fast,
)
from lessons.runs.connections import in_turn, release_connection
from lessons.runs.pacing import TooFast
from tutor.accounts.allowance import Refused
from tutor.chat.forms import QuestionForm
from tutor.chat.replies import Reply


@require_POST
@in_turn()
def ask(request: Request, slug: str) -> HttpResponseBase:
    lesson = published_lesson(slug)
    if not request.user.is_authenticated:
        return refuse(request, 401, "Sign in to ask the tutor.")
    if is_from_another_account(request):
        return refuse_another_account(request)
    form = QuestionForm(request.POST)
    if not form.is_valid():
        return refuse(request, 400, first_error(form))
    try:
        reply = Reply(request.user, lesson, form.cleaned_data["message"], form.cleaned_data["code"])
    except Refused as refused:
        return refuse(request, refused.status, str(refused))
    except TooFast as too_fast:
        return refuse_too_fast(request, too_fast)
    release_connection()
    return StreamingHttpResponse(
        reply.events(),
        content_type="text/event-stream",
        headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"},
    )
