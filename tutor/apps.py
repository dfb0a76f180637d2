from typing import Any

from django.apps import AppConfig, apps
from django.contrib.admin import apps as admin_apps
from django.core.management import call_command
from django.db.models.signals import post_migrate


class AdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "tutor.admin_base.site.AdminSite"


class TutorConfig(AppConfig):
    default = True
    name = "tutor"

    def ready(self) -> None:
        from tutor import celery  # noqa: F401 - or tasks would go to Celery's default broker
        from tutor.roles import create_groups

        sender = apps.get_app_config("accounts")
        post_migrate.connect(_create_cache_table, sender=sender)
        post_migrate.connect(create_groups, sender=sender)


def _create_cache_table(using: str, **_: Any) -> None:
    """Without Redis, the limits on sign-in are counted in a table that `migrate` does not make."""
    call_command("createcachetable", database=using, verbosity=0)
