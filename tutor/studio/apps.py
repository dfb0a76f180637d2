from django.apps import AppConfig


class StudioConfig(AppConfig):
    name = "tutor.studio"

    def ready(self) -> None:
        from tutor import roles

        roles.define(roles.AUTHORS, "catalog", ["track", "lesson"])
