"""`manage.py` in a checkout, and `agent-tutor` once installed."""

import os
import sys
from typing import NoReturn

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.settings")
    try:
        _ = settings.INSTALLED_APPS
    except ImproperlyConfigured as error:
        _give_up(f"Bad setting: {error}")
    try:
        execute_from_command_line()
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        reason = str(error).partition("\n")[0]
        _give_up(f"The database cannot be used: {reason}. Run `{settings.MANAGE_COMMAND} doctor`.")


def _give_up(line: str) -> NoReturn:
    print(line, file=sys.stderr)
    sys.exit(2)
