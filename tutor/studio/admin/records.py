"""What learners have done, for staff to read."""

import re
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from lessons.runs.models import Progress, Project, Run, Share
from tutor.admin_base.records import RecordAdmin
from tutor.chat.models import Message


class UnfinishedFilter(admin.SimpleListFilter):
    """Finished runs are found by verdict. By state, the database would sort them all."""

    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(state.value, state.label) for state in (Run.State.QUEUED, Run.State.RUNNING)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        return queryset.filter(state=self.value()) if self.value() else queryset


@admin.register(Run)
class RunAdmin(RecordAdmin[Run]):
    list_display = ["created_at", "user", "lesson", "kind", "state", "verdict", "report"]
    list_filter = ["verdict", UnfinishedFilter, "lesson"]
    fields = [
        *("report", "created_at", "user", "lesson", "project", "revision", "kind", "is_trial"),
        *("faults", "replies", "seed", "timezone", "state", "verdict", "what_to_mend"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("program", "report_json")

    @admin.display
    def report(self, run: Run) -> str:
        return format_html('<a href="{}">As the learner saw it</a>', run.get_absolute_url())

    @admin.display
    def what_to_mend(self, run: Run) -> str:
        return run.report.message if run.report else ""


@admin.register(Progress)
class ProgressAdmin(RecordAdmin[Progress]):
    list_display = ["user", "lesson", "first_passed_at", "attempts", "saw_solution_first", "runs"]
    list_filter = [("first_passed_at", admin.EmptyFieldListFilter), "user__is_staff", "lesson"]

    @admin.display
    def runs(self, progress: Progress) -> str:
        theirs: dict[str, Any] = {"q": progress.user.email, "lesson__id__exact": progress.lesson_id}
        url = reverse("admin:runs_run_changelist", query=theirs)
        return format_html('<a href="{}">Their runs</a>', url)


@admin.register(Message)
class MessageAdmin(RecordAdmin[Message]):
    list_display = ["created_at", "user", "lesson", "model", "ending"]
    list_filter = ["lesson"]


@admin.register(Project)
class ProjectAdmin(RecordAdmin[Project]):
    list_display = ["created_at", "user", "name"]
    fields = ["created_at", "user", "name", "world", "faults"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return super().get_queryset(request).defer("starter")


@admin.register(Share)
class ShareAdmin(RecordAdmin[Share]):
    """Staff withdraw a link by deleting it."""

    list_display = ["created_at", "user", "page"]
    fields = ["created_at", "user", "page"]
    search_help_text = "A learner's whole address, or a link."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Share], search_term: str
    ) -> tuple[QuerySet[Share], bool]:
        if token := re.search(r"/shared/(\w+)", search_term.lower()):
            return queryset.filter(token=token[1]), False
        return super().get_search_results(request, queryset, search_term)

    @admin.display
    def page(self, share: Share) -> str:
        return format_html('<a href="{}">As anyone sees it</a>', share.get_absolute_url())
