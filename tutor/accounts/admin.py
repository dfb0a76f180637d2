from datetime import timedelta
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount import admin as _social_admin  # noqa: F401 - registers its models
from allauth.socialaccount.models import SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.db.models import Count, DateField, F, QuerySet, Sum
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tutor.accounts.allowance import allowance_of
from tutor.accounts.forms import AdminLoginForm
from tutor.accounts.models import Budget, Plan, Usage, User
from tutor.accounts.resetting import TERMS, reset_link
from tutor.records import RecordAdmin

_DAYS = 31

admin.site.login_form = AdminLoginForm
# Sign-in with GitHub comes from settings, and keeps no token.
admin.site.unregister([SocialApp, SocialToken])


@admin.register(Plan)
class PlanAdmin(admin.ModelAdmin[Plan]):
    list_display = ["name", "slug", "message_limit", "live_run_limit", "renews_monthly"]

    def get_readonly_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Plan | None = None) -> bool:
        # New accounts start on the one, and payments and grants lead to the other.
        return super().has_delete_permission(request, obj) and not (
            obj and obj.pk in (Plan.FREE, Plan.PRO)
        )


@admin.register(User)
class UserAdmin(DjangoUserAdmin[User]):
    list_display = ["email", "plan", "is_staff", "date_joined"]
    list_filter = ["plan", "is_staff", "is_active"]
    list_select_related = ["plan"]
    search_fields = ["email"]
    ordering = ["email"]
    actions = ["issue_reset_links"]
    readonly_fields = ["messages_used", "paid_until", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["email", "password", "last_login", "date_joined"]}),
        (
            "Plan",
            {"fields": ["plan", "messages_used", "extra_messages", "pro_until", "paid_until"]},
        ),
        ("Permissions", {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
    ]
    add_fieldsets = ((None, {"fields": ("email", "usable_password", "password1", "password2")}),)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "email" in form.changed_data:
            # allauth signs in, and resets passwords, by its own list of addresses.
            addresses = EmailAddress.objects.filter(user=obj)
            addresses.exclude(email=obj.email).delete()
            addresses.update_or_create(user=obj, email=obj.email, defaults={"primary": True})

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, User.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        from tutor.accounts import billing  # Stripe's package is slow to import.

        for user in queryset.exclude(stripe_customer=""):
            billing.cancel_subscriptions(user)
        super().delete_queryset(request, queryset)

    @admin.action(description="Issue password-reset links", permissions=["change"])
    def issue_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": "Password-reset links",
            "links": [(user, reset_link(user)) for user in users[: self.list_per_page]],
            "terms": TERMS,
        }
        return render(request, "admin/accounts/user/reset_links.html", context)

    @admin.display
    def messages_used(self, user: User) -> int:
        return allowance_of(user).used


@admin.register(Budget)
class BudgetAdmin(admin.ModelAdmin[Budget]):
    list_display = ["__str__", "daily_cap"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not Budget.objects.exists()


@admin.register(Usage)
class UsageAdmin(RecordAdmin[Usage]):
    """The ledger, under the last month's totals for each day and learner. Filters apply."""

    list_display = ["created_at", "user", "kind", "state", "input_tokens", "output_tokens", "cost"]
    list_filter = ["kind", "state"]
    ordering = ["-created_at"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if listing := getattr(response, "context_data", {}).get("cl"):
            month = listing.queryset.filter(created_at__gt=timezone.now() - timedelta(days=_DAYS))

            def totals(group: object, order: str) -> Any:
                sums = {"read": Sum("input_tokens"), "written": Sum("output_tokens")}
                rows = month.values(group=group).annotate(
                    uses=Count("pk"), spent=Sum("cost"), **sums
                )
                return rows.order_by(order)[:_DAYS]

            response.context_data["totals"] = {  # type: ignore[attr-defined]
                "day": totals(Cast("created_at", DateField()), "-group"),
                "learner": totals(F("user__email"), "-spent"),
            }
        return response
