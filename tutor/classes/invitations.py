"""A visitor who has followed a class's link may sign up where others may not."""

from django.http import HttpRequest

from tutor.classes.models import Classroom

_KEY = "join-code"


def remember(request: HttpRequest, classroom: Classroom) -> None:
    request.session[_KEY] = classroom.join_code


def is_invited(request: HttpRequest) -> bool:
    return Classroom.objects.joined_by_code(request.session.get(_KEY, "")).exists()
