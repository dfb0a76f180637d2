"""Each turn of being the model is a page, so that Back, a reload and a second tab all work."""

import json
from collections.abc import Callable
from uuid import UUID

from asgiref.sync import sync_to_async
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from lessons.lab.values.replies import BadReplies, WrittenReply, read_reply
from lessons.pages.http import signed_in_user
from lessons.pages.tool_forms import arguments_of
from lessons.pages.views.runs import PAGE_HOLD_SECONDS
from lessons.runs import playing
from lessons.runs.models import Run, Worker
from lessons.runs.pacing import TooFast
from lessons.runs.queue import QueueFull, give_up_if_abandoned, position_of
from lessons.runs.watcher import watcher

_STATUSES = {BadReplies: 400, playing.CannotPlay: 409, TooFast: 429, QueueFull: 503}
_MOST_DIGITS = 6
_SHORT = 40

Refuse = Callable[[str], HttpResponse]


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def begin(request: HttpRequest, id: UUID) -> HttpResponse:
    """With `reply` it is a what-if. A GET, as after signing in again, only offers to begin."""
    run = get_object_or_404(Run, pk=id, user=signed_in_user(request))
    asked = request.GET.get("reply")

    def page(error: str) -> HttpResponse:
        context = {"run": run, "number": asked, "error": error, "back": _result_of(run)}
        return render(request, "playing/begin.html", context)

    def start() -> Run:
        if asked is None:
            return playing.begin(run)
        if not (asked.isdecimal() and len(asked) <= _MOST_DIGITS and int(asked)):
            raise BadReplies("`reply` is the number of a reply, counted from 1.")
        return playing.begin(run, int(asked))

    if request.method != "POST":
        return page("")
    return _go_on(start, page, "turn" if asked is None else "what_if")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
async def turn(request: HttpRequest, id: UUID, is_what_if: bool = False) -> HttpResponse:
    run = await sync_to_async(_own_turn)(request, id)
    if request.method == "POST" and run.kind == Run.Kind.TURN:
        return await sync_to_async(_act)(request, run, is_what_if)
    if run.state != Run.State.DONE:
        await watcher.wait_until_done(id, PAGE_HOLD_SECONDS)
    return await sync_to_async(_show)(request, id, is_what_if)


def _own_turn(request: HttpRequest, id: UUID) -> Run:
    played = Run.objects.filter(kind__in=[Run.Kind.TURN, Run.Kind.WHAT_IF])
    return get_object_or_404(played, pk=id, user=signed_in_user(request))


def _show(request: HttpRequest, id: UUID, is_what_if: bool) -> HttpResponse:
    run = _own_turn(request, id)
    give_up_if_abandoned(run)
    if run.kind == Run.Kind.WHAT_IF:
        return redirect(_result_of(run))
    return _page(request, run, is_what_if)


def _act(request: HttpRequest, run: Run, is_what_if: bool) -> HttpResponse:
    action, typed = request.POST.get("action", ""), request.POST.get("reply", "")

    def start() -> Run:
        match action:
            case "send" | "send_and_finish":
                return playing.answer(run, read_reply(typed), plays_on=action == "send")
            case "pass" | "finish":
                return playing.answer(run, None, plays_on=action == "pass")
            case "back":
                return playing.go_back(run)
            case "again":
                return playing.try_again(run)
        raise BadReplies("`action` is send, send_and_finish, pass, finish, back or again.")

    route = "what_if" if is_what_if and action == "again" else "turn"
    return _go_on(start, lambda error: _page(request, run, is_what_if, error), route)


def _go_on(start: Callable[[], Run], refuse: Refuse, route: str) -> HttpResponse:
    try:
        run = start()
    except (BadReplies, playing.CannotPlay, TooFast, QueueFull) as error:
        response = refuse(str(error))
        response.status_code = _STATUSES[type(error)]
        if isinstance(error, TooFast):
            response["Retry-After"] = error.wait_seconds
        return response
    is_a_turn = run.kind == Run.Kind.TURN
    return redirect(reverse(route, args=[run.pk]) if is_a_turn else _result_of(run))


def _page(request: HttpRequest, run: Run, is_what_if: bool, error: str = "") -> HttpResponse:
    number, seen = len(run.replies), run.report and run.report.halted_at
    context = {
        "run": run,
        "number": number,
        "is_what_if": is_what_if,
        "error": error,
        "back": _result_of(run.original or run),
    }
    if not run.report:
        context["no_worker"] = not Worker.objects.alive().exists()
        context["place"] = position_of(run) if run.state == Run.State.QUEUED else None
    if not seen:
        response = render(request, "playing/waiting.html", context)
        if not run.report:
            response["Refresh"] = "1"
        return response
    before = playing.reply_of(run.original, number) if is_what_if and run.original else None
    begins_as = json.dumps((before or WrittenReply()).model_dump(), indent=2, ensure_ascii=False)
    context |= {
        "seen": seen,
        "tools": [(tool, arguments_of(tool)) for tool in seen.tools],
        "reply": request.POST.get("reply", begins_as),
        "is_lost": is_what_if and not before,
        "may_be_cut": before and _may_be_cut(before),
    }
    return render(request, "playing/turn.html", context)


def _may_be_cut(reply: WrittenReply) -> bool:
    """The trace ends a text that it has cut with an ellipsis."""
    texts = [reply.text, *(call.arguments for call in reply.calls)]
    return any(isinstance(text, str) and len(text) > _SHORT and text[-1] == "…" for text in texts)


def _result_of(run: Run) -> str:
    """Beside the editor, where there is one that outlasts its page."""
    if run.is_trial or not run.workspace or (run.lesson and not run.lesson.is_listed):
        return run.get_absolute_url()
    return f"{run.workspace.get_absolute_url()}?run={run.pk}"
