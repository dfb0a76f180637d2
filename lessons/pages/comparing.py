"""What the editor holds, beside another program."""

from django.http import HttpResponse
from django.shortcuts import render

from lessons.lab.values.differences import file_differences
from lessons.lab.values.program import Program
from lessons.pages.forms import AnyProgramForm
from lessons.pages.http import Request, refuse_form


def compare(request: Request, other: Program, template: str, **context: object) -> HttpResponse:
    if not (form := AnyProgramForm(request.POST)).is_valid():
        return refuse_form(request, form)
    ours: Program = form.cleaned_data["program"]
    changes = {
        name: lines
        for name, lines in file_differences(ours, other).items()
        if lines or (name in ours) != (name in other)
    }
    has_several = len(ours) > 1 or len(other) > 1
    return render(request, template, {"changes": changes, "has_several": has_several, **context})
