"""Admin for tables that learners fill and that grow without end."""

from functools import cached_property
from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.auth import get_user_model
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest

Record = TypeVar("Record", bound=Model)

MOST_LISTED = 5000


class ShortPaginator(Paginator[Any]):
    """Stops counting early, because to count every run would take longer than all else."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return int(rows.order_by()[:MOST_LISTED].count())


class RecordAdmin(admin.ModelAdmin[Record]):
    paginator = ShortPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = []
    actions = None
    search_fields = ["user__email"]
    search_help_text = f"A learner's whole address. A list stops at {MOST_LISTED:,} rows."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Record], search_term: str
    ) -> tuple[QuerySet[Record], bool]:
        users = get_user_model().objects
        if not (email := users.normalize_email(search_term)):
            return queryset, False
        return queryset.filter(user=users.filter(email=email).first() or 0), False

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return []  # With a join, SQLite may sort the whole table.

    def get_queryset(self, request: HttpRequest) -> QuerySet[Record]:
        related = [name for name in ("user", "lesson") if name in self.list_display]
        return super().get_queryset(request).prefetch_related(*related)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Record | None = None) -> bool:
        return False
