from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from tutor import roles
from tutor.classes.forms import AssignmentFormSet, ClassroomForm
from tutor.classes.models import Assignment, Classroom


class AssignmentInline(admin.TabularInline[Assignment, Classroom]):
    model = Assignment
    formset = AssignmentFormSet
    extra = 3
    verbose_name = "assigned lesson"


@admin.register(Classroom)
class ClassroomAdmin(admin.ModelAdmin[Classroom]):
    form = ClassroomForm
    inlines = [AssignmentInline]
    list_display = ["name", "learners", "grid"]
    search_fields = ["name"]
    readonly_fields = ["grid"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Classroom]:
        theirs = Classroom.objects.open_to(request.user)
        return theirs.annotate(size=Count("memberships")).order_by("name", "pk")

    def get_fields(self, request: HttpRequest, obj: Classroom | None = None) -> list[Any]:
        owners = ["taught_by", "plan"] if _is_owner(request) else []
        return ["name", *(["grid"] if obj else []), "timezone", "withholds_solutions", *owners]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if _is_owner(request) and (named := form.cleaned_data["taught_by"]):
            form.instance.instructors.set(named)
            roles.make_staff(named, roles.INSTRUCTORS)
        elif _is_owner(request) or not change:
            form.instance.instructors.set([request.user])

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
