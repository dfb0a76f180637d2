from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from lessons.pages.outline import Outline


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    return render(request, "course.html", {"outline": Outline(request.user)})
