from collections.abc import Sequence

from django.contrib import admin
from django.http import HttpRequest

from lessons.catalog.models import Term


@admin.register(Term)
class TermAdmin(admin.ModelAdmin[Term]):
    """Open to whoever may do the same to lessons, so that existing groups need no change."""

    list_display = ["term", "lesson", "is_listed"]
    list_filter = ["is_listed", "lesson"]
    list_select_related = ["lesson"]
    search_fields = ["term", "also", "text"]
    fields = ["term", "slug", "also", "text", "questions", "example", "lesson", "is_listed"]

    def get_prepopulated_fields(
        self, request: HttpRequest, obj: Term | None = None
    ) -> dict[str, Sequence[str]]:
        return {} if obj else {"slug": ["term"]}

    def get_readonly_fields(self, request: HttpRequest, obj: Term | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_view_permission(self, request: HttpRequest, obj: Term | None = None) -> bool:
        return request.user.has_perm("catalog.view_lesson")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Term | None = None) -> bool:
        return request.user.has_perm("catalog.change_lesson")

    def has_delete_permission(self, request: HttpRequest, obj: Term | None = None) -> bool:
        return self.has_change_permission(request)
