"""`manage.py` in a checkout, and `agent-tutor` once installed."""

import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.settings")
    try:
        _ = settings.INSTALLED_APPS
    except ImproperlyConfigured as error:
        print(f"Bad setting: {error}", file=sys.stderr)
        sys.exit(2)
    execute_from_command_line()
