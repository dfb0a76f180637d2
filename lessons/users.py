"""The types of an account, for code that may not import the site's model of one."""

from typing import TYPE_CHECKING, TypeAlias

from django.contrib.auth.models import AnonymousUser

if TYPE_CHECKING:
    # django-stubs makes this whichever model AUTH_USER_MODEL names.
    from django.contrib.auth.models import _User as User
else:
    from django.contrib.auth.base_user import AbstractBaseUser as User

__all__ = ["User", "UserOrVisitor"]

UserOrVisitor: TypeAlias = User | AnonymousUser
