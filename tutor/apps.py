from django.apps import AppConfig, apps
from django.core.management import call_command
from django.db.models.signals import post_migrate


class TutorConfig(AppConfig):
    name = "tutor"

    def ready(self) -> None:
        post_migrate.connect(_create_cache_table, sender=apps.get_app_config("accounts"))


def _create_cache_table(using: str, **_: object) -> None:
    """Without Redis, the limits on sign-in are counted in a table that `migrate` does not make."""
    call_command("createcachetable", database=using)
