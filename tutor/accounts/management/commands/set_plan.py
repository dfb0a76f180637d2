from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from tutor.accounts.models import Plan, User


class Command(BaseCommand):
    help = "Change an account's plan."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("plan", help="free or pro")

    def handle(self, *args: Any, email: str, plan: str, **options: Any) -> None:
        try:
            user = User.objects.get_by_natural_key(email)
            user.plan = Plan.objects.get(slug__iexact=plan.strip())
        except User.DoesNotExist:
            raise CommandError(f"No account has the address {email}.") from None
        except Plan.DoesNotExist:
            known = ", ".join(Plan.objects.values_list("slug", flat=True))
            raise CommandError(f"There is no plan named {plan}. The plans are: {known}.") from None
        user.pro_until = None
        user.save(update_fields=["plan", "pro_until"])
        self.stdout.write(f"{user.email} is now on the {user.plan} plan.")
        if (current := user.current_plan) != user.plan:
            self.stdout.write(f"It has {current} all the same, from a subscription or a class.")
