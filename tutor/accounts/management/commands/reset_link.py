from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from tutor.accounts.models import User
from tutor.accounts.resetting import TERMS, reset_link


class Command(BaseCommand):
    help = f"Print a link at which an account's owner can set a new password. {TERMS}"
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        try:
            self.stdout.write(reset_link(User.objects.get_by_natural_key(email)))
        except User.DoesNotExist:
            raise CommandError(f"No account has the address {email}.") from None
