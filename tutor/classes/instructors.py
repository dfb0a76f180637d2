"""Naming a class's instructors."""

from collections.abc import Collection

from tutor import roles
from tutor.accounts.models import User
from tutor.classes.models import Classroom, teachers


def change(classroom: Classroom, added: Collection[User], removed: Collection[User]) -> None:
    """Only those who are added get the role, so that one who has lost it stays without."""
    newcomers = [user for user in added if not teachers().contains(user)]
    for user in newcomers:
        user.classes_taught.clear()  # Or the role would open the classes that they once had.
    roles.make_staff(newcomers, roles.INSTRUCTORS)
    classroom.instructors.remove(*removed)
    classroom.instructors.add(*added)
