"""The groups that every site has."""

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

from tutor.accounts.models import User

AUTHORS = "Authors"
INSTRUCTORS = "Instructors"

_may_edit: dict[str, tuple[str, list[str]]] = {}


def define(group: str, app: str, models: list[str]) -> None:
    """What a new group may edit. The app that serves the group says so, as it starts."""
    _may_edit[group] = app, models


def create_groups(using: str, **_: object) -> None:
    """Only those that are missing, so that an owner's changes to one last."""
    for name, (app, models) in sorted(_may_edit.items()):
        create_permissions(apps.get_app_config(app), verbosity=0, using=using)
        group, is_new = Group.objects.using(using).get_or_create(name=name)
        if is_new:
            permissions = Permission.objects.using(using).filter(content_type__app_label=app)
            group.permissions.set(permissions.filter(content_type__model__in=models))


def make_staff(users: list[User], group: str) -> None:
    User.objects.filter(pk__in=[user.pk for user in users]).update(is_staff=True)
    Group.objects.get_or_create(name=group)[0].user_set.add(*users)
