from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from lessons.pages.http import signed_in_user
from tutor.admin_base.dates import PICK_DATES
from tutor.classes import instructors
from tutor.classes.forms import AssignmentFormSet, ClassroomForm
from tutor.classes.models import Assignment, Classroom


class AssignmentInline(admin.TabularInline[Assignment, Classroom]):
    model = Assignment
    formset = AssignmentFormSet
    formfield_overrides = PICK_DATES
    extra = 3
    verbose_name = "assigned lesson"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Assignment]:
        return super().get_queryset(request).select_related("lesson")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field: Any = super().formfield_for_foreignkey(db_field, request, **options)
        if db_field.name == "lesson":
            # Read once for all the rows.
            lessons = field.queryset.complex_filter(db_field.get_limit_choices_to())
            named = [(e.pk, e.title if e.is_listed else f"{e.title} (not listed)") for e in lessons]
            field.choices = [("", field.empty_label), *named]
        return field


@admin.register(Classroom)
class ClassroomAdmin(admin.ModelAdmin[Classroom]):
    form = ClassroomForm
    inlines = [AssignmentInline]
    list_display = ["name", "learners", "grid"]
    search_fields = ["name"]
    readonly_fields = ["grid"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Classroom]:
        theirs = Classroom.objects.open_to(signed_in_user(request))
        return theirs.annotate(size=Count("memberships")).order_by("name", "pk")

    def get_fields(self, request: HttpRequest, obj: Classroom | None = None) -> list[Any]:
        owners = ["taught_by", "taught_before", "plan"] if _is_owner(request) else []
        return ["name", *(["grid"] if obj else []), "timezone", "withholds_solutions", *owners]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if _is_owner(request):
            instructors.change(form.instance, *form.instructors_added_and_removed())
        if not form.instance.instructors.exists():
            form.instance.instructors.add(request.user)

    @admin.display(ordering="size")
    def learners(self, classroom: Any) -> int:
        return int(classroom.size)

    @admin.display
    def grid(self, classroom: Classroom) -> str:
        link = '<a href="{}">Open its grid and join link</a>'
        return format_html(link, classroom.get_absolute_url())


def _is_owner(request: HttpRequest) -> bool:
    """Naming instructors makes staff, and a plan costs money."""
    return request.user.has_perm("accounts.change_user")
