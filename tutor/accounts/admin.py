from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.http import HttpRequest

from tutor.accounts.allowance import allowance_of
from tutor.accounts.models import Plan, User


@admin.register(Plan)
class PlanAdmin(admin.ModelAdmin[Plan]):
    list_display = ["name", "slug", "message_limit"]

    def get_readonly_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Plan | None = None) -> bool:
        # Every new account starts on the free plan.
        return super().has_delete_permission(request, obj) and not (obj and obj.pk == Plan.FREE)


@admin.register(User)
class UserAdmin(DjangoUserAdmin[User]):
    list_display = ["email", "plan", "is_staff", "date_joined"]
    list_filter = ["plan", "is_staff", "is_active"]
    list_select_related = ["plan"]
    search_fields = ["email"]
    ordering = ["email"]
    readonly_fields = ["messages_used", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["email", "password", "last_login", "date_joined"]}),
        ("Plan", {"fields": ["plan", "messages_used"]}),
        ("Permissions", {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
    ]
    add_fieldsets = ((None, {"fields": ("email", "usable_password", "password1", "password2")}),)

    @admin.display
    def messages_used(self, user: User) -> int:
        return allowance_of(user).used
