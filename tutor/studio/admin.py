"""The course and its runs, as staff see them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from lessons.catalog import publishing
from lessons.catalog.models import Lesson, Track
from lessons.pages.http import learner
from lessons.runs.models import Run
from tutor.studio.forms import LessonForm, TrackForm

admin.site.site_header = admin.site.site_title = "Agent Tutor"


@admin.register(Track)
class TrackAdmin(admin.ModelAdmin[Track]):
    form = TrackForm
    list_display = ["title", "slug", "order"]

    def get_readonly_fields(self, request: HttpRequest, obj: Track | None = None) -> list[str]:
        return ["slug"] if obj else []

    def save_model(self, request: HttpRequest, obj: Track, form: Any, change: bool) -> None:
        publishing.edit_track(obj, form.edited_files, author=learner(request))


@admin.register(Lesson)
class LessonAdmin(admin.ModelAdmin[Lesson]):
    form = LessonForm
    list_display = ["title", "track", "order", "is_listed"]
    list_filter = ["track"]
    list_select_related = ["track"]
    search_fields = ["title", "slug"]
    save_on_top = True
    fieldsets = [
        (None, {"fields": ["track", "slug", "title", "summary", "order", "is_listed"]}),
        ("What learners see", {"fields": ["page", "hints", "starter"]}),
        ("Grading", {"fields": ["solution", "checks", "model"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Lesson | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Lesson | None = None) -> bool:
        return False  # Learners' work hangs on a lesson. Untick "listed" instead.

    def save_model(self, request: HttpRequest, obj: Lesson, form: Any, change: bool) -> None:
        publishing.publish(obj, form.edited_files, author=learner(request))


@admin.register(Run)
class RunAdmin(admin.ModelAdmin[Run]):
    list_display = ["created_at", "user", "lesson", "state", "verdict"]
    list_filter = ["verdict", "state", "lesson"]
    list_select_related = ["user", "lesson"]
    search_fields = ["user__email"]
    show_full_result_count = False
    fieldsets = [
        (
            None,
            {"fields": ["created_at", "user", "lesson", "revision", "kind", "seed", "timezone"]},
        ),
        ("Report", {"fields": ["state", "verdict", "what_to_mend", "output", "program"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("code", "report_json")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    @admin.display
    def what_to_mend(self, run: Run) -> str:
        return run.report.message if run.report else ""

    @admin.display
    def program(self, run: Run) -> str:
        return format_html("<pre>{}</pre>", run.code)

    @admin.display
    def output(self, run: Run) -> str:
        return format_html("<pre>{}</pre>", run.report.output if run.report else "")
