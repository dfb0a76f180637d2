import math

from lessons.lab.api import Response


def answer(request, state):
    """It takes every request, and answers none."""
    return Response(seconds=math.inf)
