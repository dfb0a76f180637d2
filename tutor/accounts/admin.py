from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, TypedDict

from allauth.account import admin as allauth_admin
from allauth.account.models import EmailAddress
from allauth.socialaccount import admin as _social_admin  # noqa: F401 - registers its models
from allauth.socialaccount.models import SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.db.models import Count, DateField, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Cast
from django.db.models.lookups import Exact
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_stubs_ext import WithAnnotations

from tutor.accounts import addresses
from tutor.accounts.allowance import allowance_of, grant_left, grant_messages
from tutor.accounts.forms import AdminLoginForm, AdminUserForm
from tutor.accounts.models import Budget, Plan, StripePrice, Usage, User
from tutor.accounts.resetting import TERMS, reset_link
from tutor.admin_base.dates import PICK_DATES
from tutor.admin_base.records import RecordAdmin

_DAYS = 31
_COSTLIEST = 30

admin.site.login_form = AdminLoginForm
# Sign-in with GitHub comes from settings, and keeps no token.
admin.site.unregister([SocialApp, SocialToken, EmailAddress])
admin.site.register(StripePrice, list_display=["price", "product"])


@admin.register(EmailAddress)
class EmailAddressAdmin(allauth_admin.EmailAddressAdmin):  # type: ignore[misc]
    """Any address listed here opens its account, so staff can confirm one and add none."""

    readonly_fields = ["user", "email", "primary"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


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


class _PlanName(TypedDict):
    plan_name: str


def _current_plan(column: str) -> Subquery:
    return Subquery(Plan.objects.held_by(OuterRef("pk")).best_first().values(column)[:1])


class PlanFilter(admin.SimpleListFilter):
    title = parameter_name = "plan"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return list(Plan.objects.values_list("slug", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        return queryset.filter(Exact(_current_plan("slug"), self.value()))


def _stop_charging(users: Iterable[User]) -> Iterator[str]:
    """Yields what stands in the way."""
    from tutor.accounts.billing import checkout, client  # Stripe's package is slow to import.

    for user in users:
        try:
            checkout.stop_charging(user)
        except client.StripeFailed as error:
            yield f"The subscription of {user}, which Stripe did not cancel. {error}"


@admin.register(User)
class UserAdmin(DjangoUserAdmin[User]):
    form = AdminUserForm
    formfield_overrides = PICK_DATES
    list_display = ["email", "plan_now", "is_staff", "date_joined"]
    list_filter = [PlanFilter, "is_staff", "is_active"]
    search_fields = ["email"]
    ordering = ["email"]
    actions = ["issue_reset_links"]
    readonly_fields = ["plan_now", "messages_used", "granted_messages_left", "paid_until"]
    readonly_fields += ["last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["email", "password", "last_login", "date_joined"]}),
        ("Plan", {"fields": ["plan_now", "plan", "pro_until", "paid_until"]}),
        ("Messages", {"fields": ["messages_used", "granted_messages_left", "grant_messages"]}),
        ("Permissions", {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
    ]
    add_fieldsets = ((None, {"fields": ("email", "usable_password", "password1", "password2")}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).annotate(plan_name=_current_plan("name"))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "email" in form.changed_data:
            addresses.change(obj, obj.email, is_confirmed=False)
        if count := form.cleaned_data.get("grant_messages"):
            grant_messages(obj, count)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Once staff have confirmed, charges are stopped. An account whose are not is protected."""
        *found, protected = super().get_deleted_objects(objs, request)
        if request.POST.get("post") and not (protected or found[2]):
            protected = list(_stop_charging(objs))
        return *found, protected

    @admin.action(description="Issue password-reset links", permissions=["change"])
    def issue_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": "Password-reset links",
            "links": [(user, reset_link(user)) for user in users[: self.list_per_page]],
            "selected": users.count(),
            "terms": TERMS,
        }
        return render(request, "admin/accounts/user/reset_links.html", context)

    @admin.display
    def messages_used(self, user: User) -> int:
        return allowance_of(user).used

    @admin.display
    def granted_messages_left(self, user: User) -> int:
        return grant_left(user)

    @admin.display(description="plan", ordering="plan_name")
    def plan_now(self, user: "WithAnnotations[User, _PlanName]") -> str:
        return user.plan_name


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
            today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
            month = listing.queryset.filter(created_at__gte=today - timedelta(days=_DAYS - 1))

            def totals(group: object) -> Any:
                sums = {"read": Sum("input_tokens"), "written": Sum("output_tokens")}
                return month.values(group=group).annotate(
                    uses=Count("pk"), spent=Sum("cost"), **sums
                )

            learners = totals(F("user__email")).order_by("-spent", "-uses", "group")
            response.context_data |= {  # type: ignore[attr-defined]
                "days": totals(Cast("created_at", DateField())).order_by("-group"),
                "learners": learners[:_COSTLIEST],
                "learners_in_all": month.values("user").order_by().distinct().count(),
            }
        return response
